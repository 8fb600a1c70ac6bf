import { expect, test } from 'vitest';
import { jobsStalledBy } from '../../shared/finding';
import type { Judgement } from '../../shared/verdict';
import { NodeModel } from '../node/model/node-model';
import { parseFacts } from '../node/parse/facts';
import { findingsOf } from './findings';

const JOB = '/slurm/uid_2002/job_7';
const LIMIT = 2 ** 30;
const ROGUE = 20;

/** Four cores, cgroup v1 and no pressure files, as on RHEL 8, seen by a login that is not root. */
function oldNode() {
  const handles = new Map<string, number>();
  const mounts = ['cpu,cpuacct', 'memory'].map(
    (name) => `mount 1 1 0:1 / /cg/${name} rw - cgroup cgroup rw,${name}`,
  );
  const facts = parseFacts(['boot b', 'page 4096', 'ticks 100', 'cores 4', 'uid 1500', 'pid 99', ...mounts]);
  const model = new NodeModel(
    facts,
    { watch: (handle, { path }) => handles.set(path, handle), unwatch() {} },
    0.7,
  );
  model.userNames.set(2001, 'u2001');
  const frame = (uptime: number, lines: string[], files: Record<string, string | number> = {}) => {
    const read = Object.entries({ '/proc/uptime': uptime, ...files }).map(
      ([path, text]) => `f ${handles.get(path)} ${text}`,
    );
    model.apply(
      { number: model.frame + 1, full: false, uptime, lines: [...lines, ...read] },
      { requestedAt: uptime, receivedAt: uptime, sampledAt: uptime },
    );
  };
  const born = (pid: number, uid: number, cgroup: string) => [
    `p ${pid} R 0 0 0 4096 2 1 1 0 0 0 1 100 work`,
    `d ${pid} ${uid} 0 ${uid} 3:cpu,cpuacct:${cgroup}\\n2:memory:${cgroup}`,
  ];
  frame(10, [
    ...born(1, 0, '/'),
    ...born(10, 2002, `${JOB}/step_batch`),
    ...born(11, 2002, `${JOB}/step_0`),
    ...born(ROGUE, 2001, '/'),
  ]);
  const findings = () =>
    findingsOf(model, new Map([[model.processes.get(ROGUE)!, { verdict: 'rogue' } as Judgement]]));
  return { model, frame, findings };
}

const vmstat = (kills: number) => ({ '/proc/vmstat': `0\t0\t0\t0\t${kills}` });

test('without pressure files, waits are not known, and the load shows the hog', () => {
  const { model, frame, findings } = oldNode();
  frame(20, [], { '/proc/stat': '0 0 0 0 0 0 0' });
  frame(30, ['u 20 R 0 3000 0 4096 2', 'u 10 R 0 1000 0 4096 2'], {
    '/proc/stat': '4000 0 0 0 0 0 0',
    '/proc/loadavg': '16.0 1 1',
  });
  expect(model.usage).toMatchObject({ cpuStallPercent: null, diskWriteBytesPerSecond: null, oomKills: null });
  expect(findings().map(({ text }) => text)).toEqual([
    "the load is 16 on 4 cores, which may slow job 7; u2001's rogue (work) takes 3.0 of 4 cores",
  ]);
  expect(jobsStalledBy([{ pid: ROGUE }], findings())).toEqual(['job 7']);
});

test('nobody is blamed for waiting while cores are idle, or for I/O that may not be read', () => {
  const { model, frame, findings } = oldNode();
  frame(20, [], { '/proc/stat': '0 0 0 0 0 0 0', ...vmstat(0) });
  const waiting = { '/proc/pressure/cpu': 'avg10=40.00 avg60=1', '/proc/pressure/io': 'avg10=30.00 avg60=1' };
  frame(30, ['u 20 R 0 1000 0 4096 2'], { '/proc/stat': '1000 0 0 3000 0 0 0', ...waiting });
  model.containerTable.answers.diskUse = {
    processes: new Map(),
    containers: new Map(),
    unwritten: new Map(),
    complete: false,
  };
  expect(findings()).toMatchObject([
    { kind: 'cpu', culprits: [], text: expect.stringContaining('idle cores') },
    { kind: 'io', culprits: [], text: expect.stringContaining('for whom is not known') },
  ]);
});

test.each([
  { peak: LIMIT, counted: 0, kills: 1 },
  { peak: LIMIT, counted: 1, kills: 1 },
  { peak: LIMIT / 2, counted: 0, kills: 0 },
])("an OOM kill outlasts its step's cgroup: %o", ({ peak, counted, kills }) => {
  const { model, frame, findings } = oldNode();
  const file = (name: string) => `/cg/memory${JOB}/${name}`;
  const step = file('step_0/memory.oom_control');
  frame(20, [], {
    [file('memory.oom_control')]: 0,
    [file('memory.limit_in_bytes')]: LIMIT,
    [step]: 0,
    ...vmstat(5),
  });
  frame(30, [], { [step]: counted, ...vmstat(5 + counted) });
  frame(40, ['x 11'], { [file('memory.max_usage_in_bytes')]: peak, [step]: '-', ...vmstat(6) });
  frame(50, []);
  expect(model.containers.get('slurm:7')?.oomKills).toBe(kills);
  expect(findings().map(({ text }) => text)).toEqual([
    expect.stringContaining(kills ? 'of job 7' : 'its log says whose'),
  ]);
});
