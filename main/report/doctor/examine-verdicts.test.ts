import { expect, test } from 'vitest';
import { parsePolicy } from '../../config/policy/load-policy';
import { nodeOf, verdictsOf, type Sketch } from '../../rules/testing/scene';
import { examineVerdicts } from './examine-verdicts';

const examine = (processes: Sketch[], policy = '') =>
  examineVerdicts(nodeOf({ processes, policy }), parsePolicy(policy, 'policy.yaml'));

test.each([
  ['/myns', ['/myns/9f3c9f3c9f3c', '/myns/web']],
  ['/job_*', ['/job_41/a', '/job_42']],
  ['/system.slice/run-r*.scope', ['/system.slice/run-r0123456789abcdef.scope']],
  ['/k8s', ['/k8s/a']],
  ['/42', ['/42/a']],
  ['/a: "b" #c', ['/a: "b" #c/d']],
])('gives two lines for %s, each of which settles it', (entry, cgroups) => {
  const processes = cgroups.map((cgroup, index) => ({ pid: 10 + index, cgroup }));
  const results = examine(processes);
  expect(results).toMatchObject([{ status: 'warning', message: expect.stringContaining(` ${entry} `) }]);
  const lines = results[0]!.fix!.split('`').filter((_, index) => index % 2 === 1);
  expect(lines.map((policy) => [...new Set(verdictsOf({ processes, policy }))])).toEqual([
    ['system service'],
    ['rogue no-allocation'],
  ]);
  expect(lines.flatMap((policy) => examine(processes, policy))).toEqual([]);
});

test("says nothing of a cgroup that holds only the system's processes", () => {
  expect(examine([{ pid: 10, uid: 0, cgroup: '/myns/a' }, { pid: 11 }])).toEqual([]);
});

test('says that a node with slurmctld and slurmd may be a login node, until the policy answers', () => {
  const daemons = ['slurmctld', 'slurmd'].map((args, index) => ({ pid: 10 + index, uid: 0, args }));
  expect(examine(daemons)).toMatchObject([
    { message: expect.stringContaining('may be a login node'), fix: expect.stringContaining('computeNodes') },
  ]);
  expect(examine(daemons, 'computeNodes: n07')).toEqual([]);
});
