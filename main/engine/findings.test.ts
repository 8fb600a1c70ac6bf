import { expect, test } from 'vitest';
import type { CgroupLimits, Task } from '../simulator/workload';
import type { FakeMachine } from './testing/fake-machine';
import { startFakeSite } from './testing/fake-site';
import { pass } from './testing/fake-time';

const JOB = '/system.slice/slurmstepd.scope/job_42';

function startJob({ kernel }: FakeMachine, task: Partial<Task> = {}, limits: Partial<CgroupLimits> = {}) {
  kernel.start({
    startedAt: Date.now() - 600_000,
    limits: { path: JOB, cores: 4, memoryMiB: 8192, starved: false, ...limits },
    tasks: [{ command: 'solver', uid: 2002, cgroup: `${JOB}/step_0`, cores: 4, ...task }],
  });
}

/** n01 has 8 cores and 64 GiB. */
async function watch(plant: (n01: FakeMachine, n02: FakeMachine) => void) {
  const site = startFakeSite();
  plant(site.n01, site.n02);
  const service = await site.serve();
  /** Keeps n01 on screen for a while. */
  const look = async () => {
    for (let seconds = 0; seconds < 15; seconds += 5) {
      await service.call('fleet.node', { name: 'n01' });
      await pass(5);
    }
    const detail = (await service.call('fleet.node', { name: 'n01' }))!;
    return { ...detail, texts: detail.summary.findings?.map(({ text }) => text) ?? [] };
  };
  return { site, service, look };
}

test('a node that is merely busy has no finding, and is asked about no process', async () => {
  const asked: string[] = [];
  const { look } = await watch((n01) => {
    startJob(n01, { cores: 8 }, { cores: 8 });
    n01.onCommand = (line) => asked.push(...(/^lookup (disks|io|waits)/.exec(line)?.slice(1) ?? []));
  });
  const { texts, summary } = await look();
  expect(texts).toEqual([]);
  expect(summary.usage).toMatchObject({
    ioStallPercent: 0,
    stuckProcesses: 0,
    fullestDiskPercent: 38,
    gpuPercent: null,
  });
  expect(asked).toEqual(['disks']);
});

test('a rogue that stalls a job is named, leads the inbox, and is forgotten once reaped', async () => {
  const { look, service } = await watch((n01, n02) => {
    startJob(n01);
    n01.start('u2001', 'hog', { cores: 12 });
    n01.start('u2001', 'sleep 5');
    n02.start('u2003', 'larger', { cores: 7, memoryMiB: 50_000 });
  });
  expect((await look()).texts).toEqual([
    expect.stringMatching(
      /^job 42 waits for CPU 50% of the time; u2001's rogue \(hog\) takes [56]\.\d of 8 cores$/,
    ),
  ]);
  const { rows } = await service.call('rogues.inbox', {});
  expect(rows.map(({ command, stalls }) => [command, stalls])).toEqual([
    ['hog', ['job 42']],
    ['larger', []],
    ['sleep', []],
  ]);
  expect((await service.call('processes.search', { query: 'cpuwait>40 verdict:rogue' })).total).toBe(2);
  expect((await service.call('dashboard.map', {})).map(({ stallPercent }) => stallPercent)).toEqual([50, 0]);

  await service.reap();
  expect((await look()).texts).toEqual([]);
});

test('a job that is held back by its own limits blames no rogue', async () => {
  const { look, service } = await watch((n01) => {
    startJob(n01, { memoryMiB: 8000 }, { starved: true });
    n01.start('u2001', 'bystander', { cores: 3.9 });
  });
  expect((await look()).texts).toEqual([
    'job 42 waits for memory 12% of the time; it has reached its own limit of 8.0 GiB',
    'job 42 waits for CPU 24% of the time; it has reached its own limit of 4.0 cores',
    'the kernel has killed 1 process of job 42 for lack of memory; its limit is 8.0 GiB',
  ]);
  expect((await service.call('rogues.inbox', {})).rows).toMatchObject([{ stalls: [] }]);
});

test('a memory hog, a disk writer, a full disk and a dead file server are each found', async () => {
  const { look } = await watch((n01) => {
    startJob(n01, { memoryMiB: 6000 });
    n01.start('u2001', 'R', { memoryMiB: 63_000 });
    n01.start('u2003', 'rsync', { cores: 0.1, writesMiB: 450, fills: '/scratch' });
    n01.start('u2004', 'du', { stuckIn: 'rpc_wait_bit_killable' });
  });
  const { texts, containers } = await look();
  expect(texts).toEqual([
    "job 42 waits for memory 38% of the time; u2001's rogue (R) holds 62 GiB of 64 GiB, and the node swaps 70 MiB/s",
    "job 42 waits for I/O 50% of the time; u2003's rogue (rsync) reads and writes 450 MiB/s",
    expect.stringMatching(
      /^1 process of u2004's rogue \(du\) has been stuck in the kernel for \d+s or more; the wait is for an NFS server/,
    ),
    '/scratch is 98% full, with 5.7 GiB left',
  ]);
  expect(containers.find(({ id }) => id === 'user:2003')?.diskBytesPerSecond).toBeCloseTo(450 * 2 ** 20, -6);
});

test('a node is found under another spelling', async () => {
  const { service } = await watch(() => {});
  expect((await service.call('fleet.node', { name: 'N01' }))?.summary.name).toBe('n01');
  expect(await service.call('fleet.node', { name: 'n1' })).toBeNull();
});
