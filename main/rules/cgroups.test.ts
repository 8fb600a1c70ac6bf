import { describe, expect, test } from 'vitest';
import { ago, job, judged, slurm, USERS, verdictsOf, type Scene } from './testing/scene';

const ROGUE = 'rogue no-allocation';
const UNKNOWN = 'unknown unknown-cgroup';
const SERVICE = 'system service';
const ID = '9f3c'.repeat(16);
const SESSION = '/user.slice/user-2001.slice/session-3.scope';

const verdictIn = (cgroup: string, scene: Partial<Scene> = {}) =>
  verdictsOf({ ...scene, processes: [{ pid: 10, cgroup }, ...(scene.processes ?? [])] })[0];

test.each([
  ['/', ROGUE],
  [SESSION, ROGUE],
  ['/user.slice/user-2001.slice/user@2001.service/monitoring.slice/exporter.service', ROGUE],
  ['/slurm_n07/uid_2001', ROGUE],
  ['/remote.slice/sshd.service', ROGUE],
  ['/monitoring.slice/exporter.service', SERVICE],
  ['/site.slice/site-monitoring.slice/exporter.service/workers', SERVICE],
  [
    `/kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-burstable.slice/kubelet-kubepods-burstable-pod1a2b3c4d_0000_4000_8000_000000000001.slice/crio-${ID}.scope`,
    'managed in-job',
  ],
  [`/myns/${ID}`, UNKNOWN],
  [`/myns/${ID}/user.slice/user-1000.slice`, UNKNOWN],
  [`/myns/${ID}/system.slice/cron.service`, UNKNOWN],
  ['/jobs/42', UNKNOWN],
  ['/monitoring.slice', UNKNOWN],
  ['/system.slice/run-r0123456789abcdef.scope', UNKNOWN],
  ['/system.slice/slurmstepd.scope/a-later-layout/step_0', UNKNOWN],
])("a user's process in %s is %s", (cgroup, verdict) => {
  expect(verdictIn(cgroup)).toBe(verdict);
});

describe('a cgroup that root made and that is not known', () => {
  test('is named in the evidence', () => {
    expect(judged({ processes: [{ pid: 10, cgroup: '/jobs/42' }] }).of(10).explanation).toContain('/jobs/42');
  });

  test('counts in any one hierarchy of v1, but half-filled hierarchies do not', () => {
    const within = (...others: string[]) => ({ cgroup: SESSION, cgroups: [SESSION, ...others] });
    const processes = [
      { pid: 10, ...within('/', '/oar/u2001_42') },
      { pid: 11, ...within('/', '/user.slice') },
    ];
    expect(verdictsOf({ processes })).toEqual([UNKNOWN, ROGUE]);
  });

  test('holds back every kind of rogue verdict, and no other verdict', () => {
    expect(verdictIn('/jobs/42', { evidence: slurm(job('1', 'u2001')) })).toBe('reserved owner-allocated');
    const later = job('1', 'u2001', { startedAt: ago(100) });
    expect(verdictIn('/', { evidence: slurm(later) })).toBe('rogue predates-allocation');
    expect(verdictIn('/jobs/42', { evidence: slurm(later) })).toBe(UNKNOWN);
    const policy = 'loginNodes: {hosts: n07, memory: 1KiB, for: 0s}';
    expect([verdictIn('/', { policy }), verdictIn('/jobs/42', { policy })]).toEqual([
      'rogue over-limit',
      UNKNOWN,
    ]);
  });

  test("keeps a rogue's young child from being reaped with it", () => {
    const processes = [{ pid: 10 }, { pid: 11, ppid: 10, age: 1, cgroup: '/jobs/42' }];
    expect(verdictsOf({ processes })).toEqual([ROGUE, UNKNOWN]);
  });
});

test.each([
  ['/openrc.sshd', '/openrc.sshd', ROGUE],
  ['/openrc.sshd', '/openrc.sshd/jobs', UNKNOWN],
  ['/openrc.sshd', '/openrc.other', UNKNOWN],
  ['/c3', '/17', ROGUE],
  ['/users/admin', '/users/u2001', ROGUE],
  ['/admin', '/myns', UNKNOWN],
  ['/user/1500.user/2.session', '/user/2001.user/31.session', ROGUE],
  ['/jobs/41', '/jobs/42', UNKNOWN],
])('where the console lands in %s, a process in %s is %s', (login, cgroup, verdict) => {
  const collector = { pid: 20, uid: USERS.admin, cgroup: login };
  expect(verdictIn(cgroup, { processes: [collector], snapshot: { ownPids: new Set([20]) } })).toBe(verdict);
});

test("a node that is itself in such a cgroup is judged from its PID 1's", () => {
  const scene = { processes: [{ pid: 1, uid: 0, cgroup: `/myns/${ID}/init.scope` }] };
  expect(verdictIn(`/myns/${ID}${SESSION}`, scene)).toBe(ROGUE);
  expect(verdictIn(`/myns/${ID}/jobs/42`, scene)).toBe(UNKNOWN);
});

test.each([
  ['{services: /myns}', `/myns/${ID}`, SERVICE],
  ['{users: /myns}', `/myns/${ID}`, ROGUE],
  ['{users: /myns}', '/myns2', UNKNOWN],
  ['{users: /myns/a/b}', '/myns/a', UNKNOWN],
  ["{users: '/site/*/job_*_x'}", '/site/a/job_42_x/step', ROGUE],
  ["{users: '/site/*/job_*_x'}", '/site/a/job_x', UNKNOWN],
  ["{users: '/site/*/job'}", '/site/a/b/job', UNKNOWN],
  ['{services: /site, users: /site/work}', '/site/work/1', ROGUE],
  ['{users: /site, services: /site/daemons}', '/site/daemons/1', SERVICE],
  ['{users: /site, services: /site}', '/site', SERVICE],
  ['{users: /system.slice/portal.service}', '/system.slice/portal.service', ROGUE],
  ['{services: /myns}', `${SESSION}/myns`, ROGUE],
])('with cgroups: %s, a process in %s is %s', (cgroups, cgroup, verdict) => {
  expect(verdictIn(cgroup, { policy: `cgroups: ${cgroups}` })).toBe(verdict);
});
