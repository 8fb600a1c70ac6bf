import { expect, test, vi } from 'vitest';
import { enforcing, type FakeConsole, startFakeSite } from '../../engine/testing/fake-site';
import { pass } from '../../engine/testing/fake-time';
import { readAllocations } from '../../schedulers/command/allocations';

// u2001 and u2002 each have a job of four cores, on n01 and on n02. The first also has a GPU.
vi.mock('../../schedulers/command/command', () => ({
  commandAdapter: () => {
    const start = Math.floor(Date.now() / 1000) - 7200;
    const jobs: object[] = [1, 2].map((n) => ({
      id: 40 + n,
      user: `u200${n}`,
      nodes: `n0${n}`,
      cores: 4,
      start,
    }));
    Object.assign(jobs[0]!, { gpus: 1, gpuIndexes: { n01: [0] } });
    const text = JSON.stringify({ nodes: 'n[01-02]', jobs });
    const ask = async () => readAllocations(text, 'command', Date.now());
    return { label: 'Jobs', containerKind: 'slurm', intervalMs: 15_000, ask };
  },
}));

const LIMIT = { where: 'flag:outside-job-limits', action: 'limit', limit: { cpuPercent: 50, for: '2m' } };

/** Job 41 is busy and 42 idle. u2001 runs a hog beside the job, and u2002 only a shell. */
async function watch(rule: object, more: object = {}) {
  const site = startFakeSite();
  site.n01.gpus = 2;
  for (const [index, machine] of [site.n01, site.n02].entries()) {
    const path = `/system.slice/slurmstepd.scope/job_${41 + index}`;
    machine.kernel.start({
      startedAt: Date.now() - 3_600_000,
      limits: { path, cores: 4, memoryMiB: 8192, starved: false },
      tasks: [{ command: 'solver', uid: 2001 + index, cgroup: `${path}/step_0`, cores: index ? 0 : 4 }],
    });
  }
  site.n01.start('u2001', 'python hog.py', { cores: 2 }, 600_000);
  site.n02.start('u2002', 'bash', {}, 600_000);
  site.writePolicy({
    ...enforcing(rule, more),
    scheduler: [{ kind: 'command', command: 'jobs', host: 'n01' }],
  });
  const serve = () => site.serve({ ...site.targets, intervalSeconds: 5 });
  return { site, serve, service: await serve() };
}

const said = ({ events }: FakeConsole, name: string) =>
  events.filter(({ event }) => event === name).map(({ message }) => message);
const limitsOf = async ({ call }: FakeConsole) => (await call('limits.list', {})).limits;

test('work beside its job is limited after a minute, again while it lasts, and never signalled', async () => {
  const { site, service } = await watch(LIMIT);
  await pass(50);
  expect(await limitsOf(service)).toEqual([]);
  await pass(40);
  expect(await limitsOf(service)).toMatchObject([
    { host: 'n01', user: 'u2001', cpuPercent: 50, operator: 'policy:all', state: 'active' },
  ]);
  expect(await service.call('enforcement.outlook', {})).toMatchObject([{ action: 'limit', taken: 1 }]);
  await pass(130);
  expect(said(service, 'limit')).toHaveLength(2);
  expect(site.n01.signals).toEqual([]);
});

test('in shadow, a limit is only recorded, once', async () => {
  const { service } = await watch(LIMIT, { mode: 'shadow' });
  await pass(220);
  expect(said(service, 'shadow')).toEqual([
    expect.stringMatching(/^all would limit u2001 on n01 to 50.*hog.py\)$/),
  ]);
  expect(await service.audit({ event: 'shadow' })).toMatchObject([{ action: 'limit', user: 'u2001' }]);
  expect(await limitsOf(service)).toEqual([]);
});

test('maintenance keeps a limit away', async () => {
  const { service } = await watch(LIMIT, { maintenance: 'n01' });
  await pass(90);
  expect((await service.call('rogues.outsideJobs', {})).length).toBe(1);
  expect(await limitsOf(service)).toEqual([]);
});

test('the breaker halts limits on too many users, until it is reset', async () => {
  const { site, service } = await watch(LIMIT, { breaker: { users: 1 } });
  site.n02.start('u2002', 'python hog.py', { cores: 2 }, 600_000);
  await pass(90);
  expect((await service.status()).breaker).not.toBeNull();
  expect(await limitsOf(service)).toEqual([]);
  await service.call('enforcement.resetBreaker', {});
  await pass(15);
  expect(await limitsOf(service)).toHaveLength(2);
});

test("a rogue's owner is limited, and the rogue stays", async () => {
  const { site, service } = await watch({ ...LIMIT, where: 'cpu>40', for: 0 });
  site.n01.start('u2003', 'miner', { cores: 1 });
  await pass(60);
  expect(await limitsOf(service)).toMatchObject([
    { user: 'u2003', reason: expect.stringContaining('miner') },
  ]);
  expect(site.n01.signals).toEqual([]);
});

test('an idle job is reported once it has been so for long enough, and not again after a restart', async () => {
  const { service, serve } = await watch({ where: 'flag:idle user:u200*', for: '2m', action: 'notify' });
  await pass(100);
  expect(said(service, 'notice')).toEqual([]);
  await pass(100);
  expect(said(service, 'notice')).toEqual(['all matches: job 42 of u2002 on n02 leaves its 4 cores idle']);
  await service.close();
  const next = await serve();
  await pass(200);
  expect(await next.audit({ event: 'notice' })).toMatchObject([{ user: 'u2002', operator: 'policy:all' }]);
});

test('a job that leaves its GPU idle is reported', async () => {
  const { service } = await watch({ where: 'flag:idle-gpus', action: 'notify' });
  await pass(400);
  expect(said(service, 'notice')).toEqual([expect.stringMatching(/job 41 of u2001 on n01 .*GPU/)]);
});

test("a rule takes what uses another job's GPU, and not what uses a free one", async () => {
  const { site } = await watch({ where: 'flag:foreign-gpu', action: 'reap' });
  const [onGranted, onFree] = [0, 1].map(
    (gpuIndex) => site.n01.start('u2003', `train${gpuIndex}`, { cores: 0.5, gpuIndex })[0]!,
  );
  await pass(90);
  expect([site.n01.isAlive(onGranted!), site.n01.isAlive(onFree!)]).toEqual([false, true]);
});
