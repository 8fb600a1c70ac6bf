import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { createEngine } from '../../../main/engine/engine';
import { startSlurmLab, type SlurmLab } from '../../lab/slurm';
import { describeLab } from '../../lab/vitest';
import { builtCli, runToEnd } from '../../support/command-line';

describeLab('the command line, on Slurm', () => {
  let lab: SlurmLab;
  beforeAll(async () => {
    lab = await startSlurmLab({ nodes: ['n01', 'n02'] });
  });
  afterAll(() => lab.close());

  it("takes the scheduler's node list as its targets, and measures what it finds there", async () => {
    const pid = await lab.node('n02').daemon('exec sleep 7001', { user: 'u2001' });
    const scan = [
      'scan',
      '--head',
      'head',
      '-F',
      lab.sshConfig,
      '--policy',
      lab.write('policy', 'minAge: 0s'),
    ];
    const { code, stdout, stderr } = await runToEnd([...builtCli, ...scan, '--json'], {
      RACKWARDEN_HOME: join(lab.dir, 'home'),
    });
    expect([code, stderr]).toEqual([1, '']);
    expect(JSON.parse(stdout).nodes).toMatchObject([
      { name: 'head', state: 'live' },
      { name: 'n01', state: 'live', groups: ['batch', 'secret'], processes: [] },
      { name: 'n02', state: 'live', processes: [{ pid, verdict: 'rogue', cpuPercent: 0 }] },
    ]);
  });

  it('finds allocations that nothing uses, and keeps what each job used once it has ended', async () => {
    const [home, policyFile] = [
      join(lab.dir, 'jobs'),
      lab.write('jobs.yaml', 'scheduler: [{ kind: slurm, interval: 1s }]'),
    ];
    const salloc = async (user: string, node: string) =>
      /job allocation (\d+)/.exec(
        await lab.head.run(`salloc --no-shell -c 2 -w ${node} 2>&1`, { user }),
      )![1]!;
    const sleeping = await lab.startJob('u2002', 'sleep 1000', '-N2 -A physics');
    const forgotten = await salloc('u2003', 'n01');
    const overSsh = await salloc('u2004', 'n02');
    const loop = 'while :; do :; done';
    await lab.node('n02').daemon(loop, { user: 'u2004' });
    const busy = await lab.startJob('u2005', loop, '-N2');

    // No job is idle in its first five minutes.
    const clock = { now: () => Date.now() + 600_000, monotonic: () => performance.now() };
    const engine = createEngine({ home, lifetime: 'standing', clock });
    onTestFinished(() => engine.close());
    const targets = { kind: 'inventory', file: lab.inventory } as const;
    await engine.open({ targets, sshConfig: lab.sshConfig, policyFile, intervalSeconds: 0.5 });
    const ask = async (name, input = {}) => (await engine.call(name, input)).value;
    const rests = expect.toSatisfy((cores) => cores !== null && cores < 0.05);
    const works = expect.toSatisfy((cores) => cores > 0.01);
    const [idle, working] = [{ usedCores: rests, flags: ['idle'] }, { usedCores: works }];
    await expect
      .poll(async () => Object.fromEntries((await ask('dashboard.jobs')).rows.map((row) => [row.id, row])))
      .toMatchObject({ [sleeping]: idle, [forgotten]: idle, [overSsh]: working, [busy]: working });
    await expect
      .poll(async () => (await ask('history.report', { rangeMs: 3_600_000 })).allocations.users)
      .toHaveLength(4);
    await lab.cancelAll();
    await expect
      .poll(async () =>
        (await ask('history.jobs', { filter: 'cancelled' })).rows.filter((row) => row.peakBytes !== null),
      )
      .toHaveLength(4);
    const { accounts } = (await ask('history.report', { rangeMs: 3_600_000 })).allocations;
    const physics = accounts.find(({ account }) => account === 'physics');
    expect(physics.unusedCoreHours / physics.allocatedCoreHours).toBeGreaterThan(0.95);
    await engine.close();

    const list = ['jobs', '-i', lab.inventory, '-F', lab.sshConfig, '--policy', policyFile, '--json'];
    const { jobs } = JSON.parse((await runToEnd([...builtCli, ...list], { RACKWARDEN_HOME: home })).stdout);
    expect(Object.fromEntries(jobs.map((job) => [job.id, job]))).toMatchObject({
      [sleeping]: { phase: 'ended', hosts: 'n[01-02]', usedCores: rests, allocated: { cores: 2 } },
      [forgotten]: { usedCores: rests, peakBytes: 0 },
      [busy]: { usedCores: works, peakBytes: expect.toSatisfy((bytes) => bytes > 100_000) },
    });
  });

  it("says so when a job's processes are still within their grace", async () => {
    const job = await lab.startJob('u2005', 'sleep 1000', '-w n01');
    const pid = await lab.node('n01').daemon('exec sleep 7002', { user: 'u2005' });
    await lab.cancelAll();
    const policy = lab.write('grace.yaml', 'jobEndGrace: 1h');
    const reap = ['reap', '-w', 'n01', '-F', lab.sshConfig, '--policy', policy, '--job', job, '--yes'];
    const { stderr } = await runToEnd([...builtCli, ...reap, '--user', 'u2005', '--on', 'n[01]'], {
      RACKWARDEN_HOME: join(lab.dir, 'grace'),
    });
    expect(stderr).toContain(`left alone: 1 process of job ${job}, still within the grace\n  n01: `);
    expect(lab.node('n01').isAlive(pid)).toBe(true);
  });
});
