import { describe, expect, test, vi } from 'vitest';
import type { Input } from '../../../shared/contract';
import type { FakeMachine } from '../../engine/testing/fake-machine';
import { enforcing, startFakeSite } from '../../engine/testing/fake-site';
import { finish, pass } from '../../engine/testing/fake-time';
import type { Adapter, AnsweredJob, AnsweredNode } from '../../schedulers/adapter';
import type { Task } from '../../simulator/workload';

const scheduler = vi.hoisted(() => ({ adapter: null as Adapter | null }));
vi.mock('../../schedulers/create-adapter', () => ({ createAdapter: () => scheduler.adapter }));

const NOTHING = { cores: null, memoryBytes: null, gpus: null };
const POLICY = { scheduler: 'slurm', minAge: '30s' };
const cgroupOf = (job: string) => `/system.slice/slurmstepd.scope/job_${job}/step_batch/user/task_0`;

function jobOf(id: string, state: string, more: Partial<AnsweredJob> = {}): AnsweredJob {
  const isLive = state === 'RUNNING';
  return {
    id,
    scheduler: 'slurm',
    aliases: [],
    name: 'job',
    user: 'u2001',
    uid: 2001,
    queue: null,
    phase: isLive ? 'live' : 'ended',
    state,
    // squeue no longer names the nodes on which slurmd has finished.
    nodes: state === 'COMPLETING' ? [] : ['n01'],
    startedAt: Date.now() - 20_000,
    endedAt: isLive ? null : Date.now(),
    windDownMs: state === 'COMPLETING' ? 30_000 : undefined,
    timeLimitSeconds: null,
    allocated: NOTHING,
    details: {},
    ...more,
  };
}

/** Job 42 of u2001 ran on n01 for 20 s, and has just ended. */
async function startSite(policy: object = {}) {
  const site = startFakeSite();
  const slurm = {
    jobs: [] as AnsweredJob[],
    asks: 0,
    isUp: true,
    waitsForEpilog: true,
    drained: [] as string[],
  };
  const nodeOf = (name: string): AnsweredNode => ({
    name,
    otherNames: [],
    doubt: null,
    state: 'IDLE',
    drained: slurm.drained.includes(name),
    rack: null,
    partitions: [],
    health: null,
    healthAt: null,
    containers: null,
    total: NOTHING,
    allocated: NOTHING,
  });
  scheduler.adapter = {
    label: 'Slurm',
    containerKind: 'slurm',
    intervalMs: 15_000,
    async ask() {
      slurm.asks++;
      if (!slurm.isUp) throw new Error('no controller');
      const { jobs, waitsForEpilog } = slurm;
      const rest = { partial: null, reservations: [], queues: [], vitals: null };
      return { now: Date.now(), jobs: [...jobs], waitsForEpilog, nodes: ['n01', 'n02'].map(nodeOf), ...rest };
    },
    drain: async (_link, node) => void slurm.drained.push(node),
    resume: async () => {},
  };
  site.writePolicy({ ...POLICY, ...policy });
  const service = await site.serve();
  slurm.jobs = [jobOf('42', 'COMPLETING')];
  const request = (more: Partial<Input<'epilog.run'>> = {}) => ({
    job: '42',
    nodes: 'n01',
    uid: 2001,
    ...more,
  });
  return {
    site,
    slurm,
    service,
    request,
    n01: site.n01,
    leave: (more: Partial<Task> = { cgroup: cgroupOf('42') }, ageMs = 5000, node = site.n01) =>
      node.start('u2001', 'python left.py', more, ageMs)[0]!,
    epilog: (more: Partial<Input<'epilog.run'>> = {}) => service.call('epilog.run', request(more)),
  };
}

const signalled = ({ signals }: FakeMachine) => signals.map(({ name, process }) => [name, process.pid]);
const startStep = (node: FakeMachine, job: string) =>
  node.start('u0', `slurmstepd: [${job}.batch]`, { name: 'slurmstepd', cgroup: '/' }, 20_000)[0]!;

describe('the epilog', () => {
  test("reaps what is in the job's cgroup or began during it, within minAge and the grace, and records it", async () => {
    const { n01, leave, epilog, service } = await startSite();
    const left = [leave(), leave({})];
    const others = [leave({}, 25_000), n01.start('u2002', 'python left.py', {}, 5000)[0]!];
    expect(await epilog()).toMatchObject({ status: 'clean', gaps: [], results: [{}, {}] });
    expect(signalled(n01)).toEqual(left.map(({ pid }) => ['TERM', pid]));
    expect(others.map((process) => n01.isAlive(process))).toEqual([true, true]);
    expect(await service.audit({ event: 'intent' })).toMatchObject([
      { operator: expect.stringMatching(/^epilog:42 by /), verdict: 'rogue', reason: 'job-ended' },
      { verdict: 'rogue', reason: 'no-allocation' },
    ]);
  });

  test('asks Slurm nothing about a clean job', async () => {
    const { n01, slurm, epilog } = await startSite();
    n01.start('u2002', 'python other.py');
    const { asks } = slurm;
    expect(await epilog()).toEqual({ job: '42', status: 'clean', results: [], drained: [], gaps: [] });
    expect(slurm.asks).toBe(asks);
  });

  test.each(['RUNNING', 'COMPLETING'])(
    "leaves the owner's %s job, and what may be that one's",
    async (state) => {
      const { n01, slurm, leave, epilog } = await startSite();
      slurm.jobs.push(jobOf('43', state, { nodes: ['n01'] }));
      startStep(n01, '43');
      leave({ cgroup: cgroupOf('43') });
      const [left, untied] = [leave(), leave({})];
      const { status, results } = await epilog();
      expect(signalled(n01)).toEqual([['TERM', left.pid]]);
      expect([status, results.find(({ pid }) => pid === untied.pid)?.outcome]).toEqual(['remains', 'spared']);
    },
  );

  test('leaves the work of a job that started after the last answer', async () => {
    const { n01, slurm, leave, epilog } = await startSite();
    leave({});
    n01.onCommand = (line) => {
      if (line.includes('rackwarden reap')) slurm.jobs.push(jobOf('43', 'RUNNING'));
    };
    expect((await epilog()).results).toMatchObject([{ outcome: 'spared' }]);
    expect(n01.signals).toEqual([]);
  });

  test.each([
    ['43', 'job 43 is RUNNING'],
    ['24', 'Slurm lists no job 24'],
  ])('does not believe the call for job %s', async (job, why) => {
    const { n01, slurm, leave, epilog } = await startSite();
    slurm.jobs.push(jobOf('43', 'RUNNING'));
    leave({ cgroup: cgroupOf(job) });
    expect(await epilog({ job })).toMatchObject({
      status: 'incomplete',
      gaps: [`nothing was reaped: ${why}`],
    });
    expect(n01.signals).toEqual([]);
  });

  test("goes by Slurm's list of nodes where there is one, and says what it could not see", async () => {
    const { site, slurm, leave, epilog } = await startSite();
    leave({}, 5000, site.n02);
    expect((await epilog({ nodes: undefined })).gaps).toEqual([expect.stringContaining('give --nodes')]);
    expect((await epilog({ nodes: 'n09' })).gaps).toEqual(['the service knows no Slurm node n09']);
    slurm.jobs = [jobOf('42', 'COMPLETED')];
    expect((await epilog({ nodes: 'n02' })).results).toEqual([]);
    slurm.isUp = false;
    expect((await epilog({ nodes: 'n02' })).gaps).toEqual([expect.stringContaining('no controller')]);
    slurm.isUp = true;
    site.n01.reach = 'down';
    site.n01.dropLinks();
    await pass(1);
    expect(await epilog()).toMatchObject({
      status: 'incomplete',
      gaps: [expect.stringMatching(/^n01: it is /)],
    });
    expect(site.n02.signals).toEqual([]);
  });

  test('lets Slurm end the job first, answers in time, and goes on', async () => {
    const { n01, leave, epilog } = await startSite();
    const [step, left] = [startStep(n01, '42'), leave()];
    const start = Date.now();
    expect((await epilog({ seconds: 10 })).gaps).toEqual([
      'the time ran out; the service goes on with it on n01',
    ]);
    expect([Math.floor((Date.now() - start) / 1000), n01.signals]).toEqual([10, []]);
    n01.kernel.end(step);
    await pass(5);
    expect(signalled(n01)).toEqual([['TERM', left.pid]]);
  });

  test(
    'signals once when it is called twice, and shares its questions among a thousand jobs',
    { timeout: 300_000 },
    async () => {
      const { n01, slurm, service, leave, request, epilog } = await startSite();
      const ids = Array.from({ length: 1000 }, (_, index) => String(42 + index));
      slurm.jobs = ids.map((id) => jobOf(id, 'COMPLETING'));
      const left = ids.slice(0, 8).map((id) => leave({ cgroup: cgroupOf(id) }));
      const { asks } = slurm;
      const replies = await finish(
        Promise.all([...ids, '42'].map((job) => service.engine.call('epilog.run', request({ job })))),
      );
      expect(new Set(replies.map((reply) => reply.ok && reply.value.status))).toEqual(new Set(['clean']));
      expect(n01.signals).toHaveLength(left.length);
      expect(left.filter((process) => n01.isAlive(process))).toEqual([]);
      expect(slurm.asks - asks).toBeLessThan(10);
      expect(await epilog()).toMatchObject({ status: 'clean', results: [] });
    },
  );

  test.each([
    [{ exempt: { commands: ['/left/'] } }, 'clean'],
    [{ enforcement: { maintenance: 'n01' } }, 'remains'],
    [{ enforcement: { mode: 'shadow' } }, 'remains'],
    [{ enforcement: { rules: [{ action: 'reap' }] } }, 'remains'],
    [{ enforcement: { mode: 'off' }, epilog: { mode: 'enforce' } }, 'incomplete'],
    [{ epilog: { mode: 'off' } }, 'incomplete'],
  ])('signals nothing under %j', async (policy, status) => {
    const { n01, leave, epilog } = await startSite(policy);
    leave();
    expect([(await epilog()).status, n01.signals]).toEqual([status, []]);
  });

  test('records once what it would do in shadow mode', async () => {
    const { leave, epilog, service } = await startSite({ ...enforcing(), epilog: { mode: 'shadow' } });
    const { pid } = leave();
    await epilog();
    await epilog();
    expect(await service.audit({ event: 'shadow' })).toMatchObject([{ pid, verdict: 'rogue' }]);
  });

  test('is stopped by a snooze, the breaker and read-only mode', async () => {
    const { site, n01, leave, epilog, service, request } = await startSite(
      enforcing({}, { breaker: { users: 1 } }),
    );
    leave();
    const snooze = { user: 'u2001', command: 'python left.py', hosts: ['n01'], seconds: 5 };
    await service.call('rogues.snooze', snooze);
    expect((await epilog()).results).toMatchObject([{ detail: 'it is snoozed' }]);
    for (const user of ['u2002', 'u2003']) site.n02.start(user, 'sleep 1000');
    await pass(20);
    expect((await epilog()).results).toMatchObject([{ detail: expect.stringContaining('circuit breaker') }]);
    const viewer = await site.serve(site.targets, { readOnly: true });
    await expect(viewer.call('epilog.run', request())).rejects.toThrow('read-only');
    expect(n01.signals).toEqual([]);
  });

  test.each([
    [{}, []],
    [{ epilog: { drain: true }, enforcement: { breaker: { nodes: 2 } } }, ['n01', 'n02']],
    [{ epilog: { drain: true }, enforcement: { breaker: { nodes: 1 } } }, ['n01']],
  ])('under %j, survivors drain %j', async (policy, drained) => {
    const { site, slurm, leave, epilog } = await startSite(policy);
    for (const node of [site.n01, site.n02]) {
      leave(undefined, undefined, node);
      vi.spyOn(node.kernel, 'end').mockReturnValue();
    }
    const report = await epilog({ nodes: 'n[01-02]' });
    expect(report).toMatchObject({
      status: 'remains',
      results: [{ outcome: 'survived' }, { outcome: 'survived' }],
    });
    expect([report.drained.sort(), slurm.drained.sort()]).toEqual([drained, drained]);
  });

  test('says when Slurm does not wait for it', async () => {
    const { slurm, leave, epilog, service } = await startSite();
    slurm.waitsForEpilog = false;
    leave();
    await epilog();
    expect(service.notices).toContainEqual(expect.stringContaining('set CompleteWait'));
  });
});
