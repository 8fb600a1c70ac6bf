import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from 'vitest';
import { runScript } from '../../../main/node/transport/run-script';
import type { ProcessView } from '../../../shared/process';
import { waitFor } from '../../lab';
import { pidOf, uniqueSleep } from '../../lab/marked-work';
import { type SlurmLab, startSlurmLab } from '../../lab/slurm';
import { describeLab } from '../../lab/vitest';
import { expectView, PATIENTLY, statusOf } from '../../engine/testing/verdicts';
import { type WatchedLab, watchLab, type WatchOptions } from '../../engine/testing/watch-lab';

const AT_ONCE = 'minAge: 0s\njobEndGrace: 0s\n';
const POLICY = `${AT_ONCE}scheduler: [{ kind: slurm, interval: 1s }]`;
/** A job stays in CONFIGURING while the head has /run/linger, and in COMPLETING while its node has. */
const LINGERING = ['PrologSlurmctld=/opt/linger', 'Epilog=/opt/linger'];

describeLab('real Slurm', () => {
  let lab: SlurmLab;
  let watched: WatchedLab;

  const sees = (host: string, pid: number, view: Partial<ProcessView>) =>
    expectView(watched, host, pid, view);
  const inJob = (job: string) => ({ verdict: 'managed', reason: 'in-job', job }) as const;

  async function outsideJobs(host: string, user: string) {
    const node = lab.node(host);
    const pid = await node.daemon(`exec ${uniqueSleep()}`, { user });
    onTestFinished(async () => {
      await node.tryRun(`kill ${pid}`);
    });
    return pid;
  }

  async function runJob(user: string, flags: string, host = 'n01') {
    const command = uniqueSleep();
    const id = await lab.submit(user, command, flags);
    return { id, pid: await pidOf(lab.node(host), command) };
  }

  async function watchToo(options: WatchOptions) {
    const other = await watchLab(lab, { policy: POLICY, ...options });
    onTestFinished(other.close);
    return other;
  }

  beforeAll(async () => {
    // Slurm knows n02 as cn2.
    lab = await startSlurmLab({ nodes: ['n01', 'cn2'], leaky: true, config: LINGERING });
    const linger = lab.write('linger', '#!/bin/sh\nwhile [ -e /run/linger ]; do sleep 0.1; done');
    for (const node of lab.nodes) {
      await node.run(`install ${linger} /opt/linger`);
      await node.run(
        "sed -i '1i export SQUEUE_USERS=admin SQUEUE_PARTITION=none SQUEUE_STATES=PD' /etc/bash.bashrc",
      );
    }
    // slurmctld ignores a prolog that was missing when it started.
    await lab.reconfigure(LINGERING);
    watched = await watchLab(lab, { policy: POLICY });
  });
  afterEach(() => lab.cancelAll());
  afterAll(async () => {
    await watched.close();
    await lab.close();
  });

  it("is found unasked, and tells a job from its owner's other work and from a rogue", async () => {
    const { id, pid } = await runJob('research_alpha', '-w n01');
    const [rank, rogue] = [
      await outsideJobs('n01', 'research_alpha'),
      await outsideJobs('n01', 'research_beta'),
    ];
    const elsewhere = await outsideJobs('n02', 'research_alpha');
    const once = await watchToo({ policy: AT_ONCE, lifetime: 'once' });
    await once.fleet.settle();
    expect((await runScript(once.node('n01').connection!, 'squeue -h')).stdout, 'the login hides jobs').toBe(
      '',
    );
    expect(statusOf(once)).toMatchObject({ kind: 'slurm', state: 'complete' });
    expect(once.viewOf('n01', pid)).toMatchObject({ ...inJob(id), container: `slurm:${id}` });
    expect(once.viewOf('n01', rank)).toMatchObject({
      verdict: 'reserved',
      user: 'research_alpha',
      flags: ['outside-job-limits'],
    });
    expect(once.viewOf('n01', rogue)).toMatchObject({ verdict: 'rogue', user: 'research_beta' });
    expect(once.viewOf('n02', elsewhere)).toMatchObject({ verdict: 'rogue', reason: 'no-allocation' });
  });

  it('knows hidden partitions, suspended jobs, and nodes under other names', async () => {
    const { id, pid } = await runJob('u2001', '-p secret -w cn2', 'n02');
    await sees('n02', pid, inJob(id));
    await lab.head.run(`scontrol suspend ${id}`);
    await expect
      .poll(() => watched.fleet.schedulers.jobsOn('n02'), PATIENTLY)
      .toMatchObject([{ state: 'SUSPENDED' }]);
    await watched.node('n02').refresh();
    expect(watched.viewOf('n02', pid)).toMatchObject(inJob(id));
    const { schedulers } = watched.fleet;
    expect(schedulers.hostsOf(schedulers.jobsOn('n02')[0]!)).toEqual(['n02']);
  });

  it('knows the tasks of an array and the parts of a heterogeneous job', async () => {
    const array = await lab.submit('u2001', 'sleep 800$SLURM_ARRAY_TASK_ID', '-w n01 --array=1-2');
    const parts = await lab.submit('u2002', 'srun sleep 8011 : sleep 8012', '-w n01 : -w cn2 -D /tmp');
    await sees('n01', await pidOf(lab.node('n01'), 'sleep 8001'), inJob(`${array}_1`));
    await sees('n01', await pidOf(lab.node('n01'), 'sleep 8002'), inJob(`${array}_2`));
    await sees('n01', await pidOf(lab.node('n01'), 'sleep 8011'), inJob(`${parts}+0`));
    await sees('n02', await pidOf(lab.node('n02'), 'sleep 8012'), inJob(`${parts}+1`));
  });

  it.each([
    ['srun --pty', (command: string) => `script -qec 'srun -w n01 --pty ${command}' /dev/null < <(sleep 60)`],
    ['salloc', (command: string) => `salloc -w n01 srun ${command}`],
  ])('knows a user who holds only an %s job', async (_name, launch) => {
    const command = uniqueSleep();
    await lab.head.daemon(`cd /tmp; ${launch(command)}`, { user: 'u2003' });
    await sees('n01', await pidOf(lab.node('n01'), command), { verdict: 'managed', reason: 'in-job' });
  });

  it('names the job that a process outlived', async () => {
    const command = uniqueSleep();
    const id = await lab.submit('u2004', `setsid ${command} & sleep 600`, '-w n01');
    const pid = await pidOf(lab.node('n01'), command);
    await sees('n01', pid, inJob(id));
    await lab.cancelAll();
    await sees('n01', pid, { verdict: 'rogue', reason: 'job-ended', job: id });
    await lab.node('n01').run(`kill ${pid}`);
  });

  it('takes a configuring job as live', async () => {
    await lab.head.run('touch /run/linger');
    const id = await lab.submit('u2002', 'true', '-w cn2');
    await sees('n02', await outsideJobs('n02', 'u2002'), { verdict: 'reserved', job: id });
    await expect
      .poll(() => watched.fleet.schedulers.jobsOn('n02'), PATIENTLY)
      .toMatchObject([{ id, state: 'CONFIGURING' }]);
    await lab.head.run('rm /run/linger');
  });

  it('takes a completing job, and a requeued one, as ended here', async () => {
    const { id } = await runJob('u2005', '-w n01');
    const pid = await outsideJobs('n01', 'u2005');
    await sees('n01', pid, { verdict: 'reserved', job: id });
    await lab.node('n01').run('touch /run/linger');
    await lab.head.run(`scontrol requeuehold ${id}`);
    await sees('n01', pid, { verdict: 'rogue', job: id });
    expect(await lab.head.run(`squeue -hj ${id} -o %T`)).toBe('COMPLETING\n');
    await lab.node('n01').run('rm /run/linger');
    await waitFor('the requeue', async () => (await lab.head.run(`squeue -hj ${id} -o %T`)) === 'PENDING\n');
    await watched.fleet.schedulers.askNow();
    await watched.node('n01').refresh();
    expect(watched.viewOf('n01', pid)?.verdict).toBe('rogue');
  });

  it("honours an advance reservation, and doubts one that is for a group's members", async () => {
    const reserve = (access: string) =>
      lab.head.run(`scontrol create reservation=r start=now duration=10 nodes=cn2 ${access}`);
    const release = () => lab.head.run('scontrol delete reservation=r');
    await reserve('users=u2003');
    const [holder, other] = [await outsideJobs('n02', 'u2003'), await outsideJobs('n02', 'viewer')];
    await sees('n02', holder, { verdict: 'reserved' });
    await sees('n02', other, { verdict: 'rogue' });
    await release();
    await reserve('groups=hpcadmin');
    await sees('n02', other, {
      verdict: 'unknown',
      explanation: expect.stringContaining('does not list its users'),
    });
    await release();
  });

  it("reads GPUs, queues and vitals, and lets a job's name forge none of it", async () => {
    const honest = await runJob('u2001', '-w n01 --gres=gpu:1 -c 2 --mem=1G -t 90');
    const name = `a|b\nJobId=999 Nodes=n01 CPU_IDs=0 Mem=1 GRES=gpu:1(IDX:0)\nrw0 end`;
    const forger = await runJob('u2002', `-w n01 --gres=gpu:1 -J '${name}'`);
    await lab.submit('u2003', 'true', '--hold -c 4');
    const { schedulers } = watched.fleet;
    await schedulers.askNow();
    expect(schedulers.jobsOn('n01').toSorted((a, b) => a.uid! - b.uid!)).toMatchObject([
      { id: honest.id, timeLimitSeconds: 5400, allocated: { cores: 2, memoryBytes: 2 ** 30, gpus: 1 } },
      { id: forger.id, name },
    ]);
    const { allocations } = schedulers.evidenceFor('n01').answers[0]!;
    expect([honest, forger].map((job) => allocations.find(({ id }) => id === job.id)?.gpuIndexes)).toEqual([
      [0],
      null,
    ]);
    expect(schedulers.reportFor('n01')).toMatchObject({
      total: { cores: 16, gpus: 2 },
      allocated: { cores: 3, gpus: 2 },
    });
    const { queues, vitals } = schedulers.views()[0]!;
    expect(queues[0]).toMatchObject({
      name: 'batch',
      runningJobs: 2,
      pendingJobs: 1,
      demand: { cores: 7 },
      maxShare: { cores: 32 },
    });
    expect(vitals?.operations).toContainEqual({
      name: 'REQUEST_JOB_INFO',
      count: expect.any(Number),
      meanMs: expect.any(Number),
    });
  });

  it('drains with a reason and resumes as root, and says why another login cannot', async () => {
    await expect(watched.fleet.schedulers.drain('n02', 'stuck')).rejects.toThrow('Invalid user id');
    const { fleet } = await watchToo({ sshConfig: lab.sshConfigFor('root') });
    await fleet.settle();
    await fleet.schedulers.drain('n02', "it's $(stuck); State=DOWN\nNodeName=x");
    expect(fleet.schedulers.reportFor('n02')).toMatchObject({
      state: 'IDLE+DRAIN',
      drained: true,
      health: String.raw`it's $(stuck); State=DOWN\nNodeName=x`,
      healthAt: expect.any(Number),
    });
    await fleet.schedulers.resume('n02');
    expect(fleet.schedulers.reportFor('n02')?.drained).toBe(false);
  });

  it('calls nothing rogue behind a wrapper that lists only the jobs of its caller', async () => {
    await runJob('u2001', '-w n01');
    const pid = await outsideJobs('n01', 'u2001');
    const wrapper = lab.write('squeue', '#!/bin/sh\nexec /usr/bin/squeue --me "$@"');
    await lab.head.run(`install -D ${wrapper} ${lab.dir}/wrappers/squeue`);
    const blind = await watchToo({
      policy: `${AT_ONCE}scheduler: [{ kind: slurm, path: ${lab.dir}/wrappers }]`,
    });
    await blind.fleet.settle();
    expect(statusOf(blind)).toMatchObject({
      state: 'partial',
      cause: expect.stringContaining('n01 has allocated CPUs'),
    });
    expect(blind.viewOf('n01', pid)?.verdict).toBe('unknown');
  });

  it('doubts a node on which a wrapper hides one job of two, and the owner of one that holds no CPUs', async () => {
    await runJob('u2001', '-w n01');
    const hidden = await runJob('u2002', '-w n01');
    const [rank, stranger] = [await outsideJobs('n01', 'u2002'), await outsideJobs('n01', 'u2003')];
    const wrapper = lab.write('squeue-u2001', '#!/bin/sh\nexec /usr/bin/squeue --user u2001 "$@"');
    await lab.head.run(`install -D ${wrapper} ${lab.dir}/one-user/squeue`);
    const blind = await watchToo({
      policy: `${AT_ONCE}scheduler: [{ kind: slurm, interval: 1s, path: ${lab.dir}/one-user }]`,
    });
    const doubted = (why: string) => ({
      verdict: 'unknown' as const,
      explanation: expect.stringContaining(why),
    });
    await expectView(blind, 'n01', stranger, doubted('Slurm has allocated more CPUs on n01'));

    await lab.head.run(`scontrol suspend ${hidden.id}`);
    await expectView(blind, 'n01', stranger, { verdict: 'rogue' });
    expect(blind.viewOf('n01', hidden.pid)).toMatchObject(doubted('though its slurmstepd'));
    expect(blind.viewOf('n01', rank)).toMatchObject(doubted(`may still have job ${hidden.id}`));
  });

  it('lists a stopped job with the states that it names to a Slurm before 22.05', async () => {
    const { id } = await runJob('u2001', '-w n01');
    await lab.head.run(`scancel --signal STOP ${id}`);
    // Such a Slurm leaves a stopped job out of "all".
    const older = `#!/bin/sh
case $* in
  --version) echo slurm 21.08.8 ;;
  *--states=all*) ;;
  *) exec /usr/bin/squeue "$@" ;;
esac`;
    await lab.head.run(`install -D ${lab.write('squeue-21', older)} ${lab.dir}/older/squeue`);
    const old = await watchToo({
      policy: `scheduler: [{ kind: slurm, interval: 1s, path: ${lab.dir}/older }]`,
    });
    await expect
      .poll(() => old.fleet.schedulers.jobsOn('n01'), PATIENTLY)
      .toMatchObject([{ id, state: 'STOPPED' }]);
    await lab.head.run(`scancel --signal CONT ${id}`);
  });

  it('keeps an srun whose job runs on another node, and its shell, out of a bulk reap', async () => {
    const command = uniqueSleep();
    const n01 = lab.node('n01');
    const shell = await n01.daemon(`cd /tmp; srun -w cn2 ${command}; true`, { user: 'u2003' });
    await pidOf(lab.node('n02'), command);
    const job = (await lab.head.run('squeue -h -u u2003 -o %A')).trim();
    const clients = (await n01.run('pgrep -x -u u2003 srun')).trim().split('\n').map(Number);
    const names = expect.stringContaining(`waits for job ${job}`);
    for (const pid of [shell, ...clients])
      await sees('n01', pid, { verdict: 'rogue', job, explanation: names, caution: names });

    const stray = await outsideJobs('n01', 'u2003');
    await sees('n01', stray, { verdict: 'rogue' });
    const selection = { kind: 'rogues' as const, user: 'u2003', hosts: 'n01' };
    await watched.engine.call('reap.run', { requestId: 'bulk', selection });
    expect([stray, shell, ...clients].filter((pid) => n01.isAlive(pid))).toEqual([shell, ...clients]);
    expect(await lab.head.run(`squeue -hj ${job} -o %T`)).toBe('RUNNING\n');
  });

  it('asks through a head node outside the inventory, and judges no one on a host that Slurm does not know', async () => {
    const through = await watchToo({ policy: 'scheduler: [{ kind: slurm, host: head }]' });
    await expect.poll(() => statusOf(through), PATIENTLY).toMatchObject({ state: 'complete', via: 'head' });
    const pid = await outsideJobs('head', 'u2001');
    const inside = await watchToo({ targets: { kind: 'hosts', list: 'head' }, policy: AT_ONCE });
    await inside.fleet.settle();
    expect(inside.viewOf('head', pid)).toMatchObject({
      verdict: 'unknown',
      explanation: expect.stringContaining('does not know a node named head'),
    });
  });

  it('is partial under PrivateData, but not for root', async () => {
    const pid = await outsideJobs('n01', 'viewer');
    await lab.reconfigure(['PrivateData=jobs']);
    await expect
      .poll(() => statusOf(watched), PATIENTLY)
      .toMatchObject({ state: 'partial', cause: expect.stringContaining('PrivateData') });
    await sees('n01', pid, { verdict: 'unknown', reason: 'scheduler-unavailable' });
    await expectView(await watchToo({ sshConfig: lab.sshConfigFor('root') }), 'n01', pid, {
      verdict: 'rogue',
    });
  });
});
