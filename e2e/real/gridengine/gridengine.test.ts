import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from 'vitest';
import type { ProcessView } from '../../../shared/process';
import { clearUsers } from '../../engine/testing/operator';
import { PATIENTLY, statusOf } from '../../engine/testing/verdicts';
import { type WatchedLab, watchLab, type WatchOptions } from '../../engine/testing/watch-lab';
import { waitFor } from '../../lab';
import { pidOf, uniqueSleep } from '../../lab/marked-work';
import { builtCli, runToEnd } from '../../support/command-line';
import { describeReal } from '../support';
import { type GridLab, startGridLab } from './lab';

const AT_ONCE = 'minAge: 0s\njobEndGrace: 0s\n';
const POLICY = `${AT_ONCE}scheduler: [{ kind: gridengine, interval: 1s }]`;
const NEEDS = { lab: true, programs: ['/usr/sbin/sge_qmaster', '/usr/sbin/sge_execd', 'socat'] };

describeReal('real Grid Engine', NEEDS, () => {
  let lab: GridLab;
  let watched: WatchedLab;

  /** On a busy machine the console asks seldom, so each look asks again. */
  function eventually<Value>(read: () => Value) {
    return expect.poll(() => watched.fleet.schedulers.askNow().then(read), PATIENTLY);
  }
  const sees = (host: string, pid: number, view: Partial<ProcessView>) =>
    eventually(() => watched.viewOf(host, pid)).toMatchObject(view);
  const inJob = (job: string) => ({ verdict: 'managed', job }) as const;
  const ROGUE = { verdict: 'rogue', reason: 'no-allocation' } as const;
  const unknown = (cause: string) =>
    ({ verdict: 'unknown', explanation: expect.stringContaining(cause) }) as const;
  const listed = () => watched.fleet.schedulers.views()[0]!;
  const outsideJobs = (host: string, user: string) =>
    lab.node(host).daemon(`exec ${uniqueSleep()}`, { user });

  /** The job's script starts one process that leaves its parent, and then one that stays. */
  async function runJob(user: string, host = 'n01') {
    const [detached, child] = [uniqueSleep(), uniqueSleep()];
    const id = await lab.submit(user, `setsid -f ${detached}; ${child}; :`, `-q batch.q@${host}`);
    const node = lab.node(host);
    return { id, pid: await pidOf(node, child), detached: await pidOf(node, detached) };
  }

  async function watchToo(options: WatchOptions) {
    const other = await watchLab(lab, { policy: POLICY, ...options });
    onTestFinished(other.close);
    await other.fleet.settle();
    return other;
  }

  const rackwarden = (...args: string[]) =>
    runToEnd([...builtCli, ...args, '-F', lab.sshConfig, '--policy', lab.write('at-once', AT_ONCE)], {
      RACKWARDEN_HOME: join(lab.dir, 'home'),
    });

  beforeAll(async () => {
    lab = await startGridLab();
    // The login's own defaults would show it only its own pending jobs.
    for (const node of lab.nodes) await node.run('echo "-u admin -s p" >~/.sge_qstat', { user: 'admin' });
    watched = await watchLab(lab, { policy: POLICY });
  });
  afterEach(async () => {
    await lab.run('qdel -u "*"; qrdel -u "*"; :');
    await waitFor('an empty queue', async () => (await lab.run('qstat -u "*"; qrstat -u "*"')) === '');
    for (const node of lab.nodes) await clearUsers(node);
    await watched.fleet.schedulers.askNow();
  });
  afterAll(async () => {
    await watched?.close();
    await lab?.close();
  });

  it("is found from its head node, and tells a job from its owner's other work and from an ssh process", async () => {
    const job = await runJob('research_alpha');
    const beside = await outsideJobs('n01', 'research_alpha');
    const command = uniqueSleep();
    const login = [
      'ssh',
      '-F',
      lab.sshConfigFor('research_alpha'),
      'n02',
      `setsid -f ${command} >/dev/null 2>&1`,
    ];
    expect(await runToEnd(login, {})).toMatchObject({ code: 0 });
    const bySsh = await pidOf(lab.node('n02'), command);

    const { code, stdout, stderr } = await rackwarden('scan', '--head', 'head', '--all', '--json');
    expect([code, stderr]).toEqual([1, '']);
    const nodes: { name: string; groups: string[]; processes: ProcessView[] }[] = JSON.parse(stdout).nodes;
    expect(nodes).toMatchObject([
      { name: 'head' },
      { name: 'n01', groups: ['batch.q', 'long.q'] },
      { name: 'n02' },
    ]);
    const on = (index: number, pid: number) => nodes[index]!.processes.find((process) => process.pid === pid);
    expect(on(1, job.pid)).toMatchObject(inJob(job.id));
    expect(on(1, job.detached)).toMatchObject(inJob(job.id));
    expect(on(1, beside)).toMatchObject({ verdict: 'reserved', flags: ['outside-job-limits'] });
    const all = nodes.flatMap(({ processes }) => processes);
    expect(all.filter(({ verdict }) => verdict === 'rogue')).toMatchObject([{ pid: bySsh, ...ROGUE }]);
    const daemons = all.filter(({ name }) => name.startsWith('sge_'));
    expect(daemons.map(({ verdict }) => verdict)).toEqual(['system', 'system', 'system', 'system']);
  });

  it('is found by its daemons with no head node, and by doctor', async () => {
    const { stdout } = await rackwarden('doctor', '-i', lab.inventory);
    expect(stdout).toContain('Grid Engine answers and knows the node');
    expect(stdout).toContain('tested against real Grid Engine 8.1.9');
  });

  it("knows an array's running and pending tasks, and a suspended job", async () => {
    const id = await lab.submit('u2001', 'sleep 690$SGE_TASK_ID; :', '-q long.q@n02 -t 1-9:2 -tc 3');
    const taskPid = (task: number) => pidOf(lab.node('n02'), `sleep 690${task}`);
    for (const task of [1, 3, 5]) await sees('n02', await taskPid(task), inJob(`${id}.${task}`));
    await lab.run(`qmod -sj ${id}.1`);
    await eventually(() => listed().jobs).toMatchObject([
      { id: `${id}.1`, state: 's', phase: 'live', nodes: ['n02'] },
      { id: `${id}.3`, state: 'r' },
      { id: `${id}.5`, state: 'r' },
      { id: `${id}.7,9`, phase: 'pending', allocated: { cores: 2 } },
    ]);
    await sees('n02', await taskPid(1), { ...inJob(`${id}.1`), state: 'T' });
  });

  it('knows a parallel job on each of its hosts, and spares what an ended task left to work for it', async () => {
    const [task, helper] = [uniqueSleep(), uniqueSleep()];
    const remote = `qrsh -inherit -nostdin n02`;
    const script = `${remote} "setsid -f ${helper} >/dev/null 2>&1"; ${remote} ${task}; :`;
    const id = await lab.submit('u2002', script, '-pe mpi 4 -q long.q -masterq long.q@n01');
    await sees('n02', await pidOf(lab.node('n02'), task), inJob(id));
    const left = await pidOf(lab.node('n02'), helper);
    await sees('n02', left, { verdict: 'reserved', job: id });
    expect(listed().jobs).toMatchObject([{ id, nodes: ['n01', 'n02'], allocated: { cores: 4 } }]);
    await lab.run(`qdel ${id}`);
    await sees('n02', left, { verdict: 'rogue', reason: 'job-ended', job: id });
  });

  it('knows the sessions of qrsh and qlogin', async () => {
    const command = uniqueSleep();
    await lab.client('head', `qrsh -now n -nostdin -q batch.q@n01 ${command}`, 'u2001');
    const atTerminal = `${uniqueSleep()} | script -qc 'qlogin -now n -q batch.q@n02' /dev/null`;
    await lab.client('head', atTerminal, 'u2002');
    for (const [host, args, user] of [
      ['n01', command, 'u2001'],
      ['n02', '-bash', 'u2002'],
    ] as const) {
      const pid = await pidOf(lab.node(host), args);
      const id = (await lab.run(`qstat -u ${user} | awk 'NR == 3 { print $1 }'`)).trim();
      await sees(host, pid, inJob(id));
    }
  });

  it("reaps a job's leftover, and nothing of its owner's older job on that node", async () => {
    const older = await runJob('u2003');
    const job = await runJob('u2003');
    await sees('n01', job.detached, inJob(job.id));
    await lab.run(`qdel ${job.id}`);
    await sees('n01', job.detached, { verdict: 'rogue', reason: 'job-ended', job: job.id });

    const { code } = await rackwarden('reap', '-i', lab.inventory, '--user', 'u2003', '--yes');
    expect(code).toBe(0);
    const alive = [job.detached, older.pid, older.detached].map((pid) => lab.node('n01').isAlive(pid));
    expect(alive).toEqual([false, true, true]);
  });

  it('calls nothing of a user rogue while the shepherd of their forcibly deleted job lives', async () => {
    const job = await runJob('u2004');
    const beside = await outsideJobs('n01', 'u2004');
    await sees('n01', job.pid, inJob(job.id));
    const node = lab.node('n01');
    const execd = node.processes().find(({ name }) => name === 'sge_execd')!.pid;
    await node.run(`kill -STOP ${execd}`);
    try {
      await lab.run(`qdel -f ${job.id}`);
      await sees('n01', job.pid, unknown('for a job that Grid Engine does not list here'));
      await sees('n01', job.detached, unknown('for a job that Grid Engine does not list here'));
      await sees('n01', beside, unknown('its launcher is alive'));
    } finally {
      await node.run(`kill -CONT ${execd}`);
    }
  });

  it('lets the users of an advance reservation onto its nodes, while it is in force', async () => {
    await lab.run("qrsub -d 1:0:0 -q batch.q@n02 -u u2002 -N 'a<!--'", 'u2001');
    await lab.run('qrsub -d 1:0:0 -q batch.q@n02 -a $(date -d tomorrow +%Y%m%d%H%M)', 'u2003');
    await sees('n02', await outsideJobs('n02', 'u2001'), { verdict: 'reserved' });
    await sees('n02', await outsideJobs('n02', 'u2002'), { verdict: 'reserved' });
    await sees('n02', await outsideJobs('n02', 'u2003'), ROGUE);
    await sees('n01', await outsideJobs('n01', 'u2002'), ROGUE);
  });

  it('calls nothing rogue on a node whose jobs are hidden, or on a cut-off answer', async () => {
    const job = await runJob('u2001');
    const [here, elsewhere] = [await outsideJobs('n01', 'u2002'), await outsideJobs('n02', 'u2002')];
    const head = lab.head;
    await head.run('echo "-q long.q" >~/.sge_qstat', { user: 'viewer' });
    const viaHead = (more: string) => `${AT_ONCE}scheduler: [{ kind: gridengine, host: head${more} }]`;
    const filtered = await watchToo({
      policy: viaHead(''),
      sshConfig: lab.sshConfigFor('viewer'),
      lifetime: 'once',
    });
    expect(filtered.viewOf('n01', job.pid)).toMatchObject(unknown('qstat lists 0 of the 1 slots'));
    expect(filtered.viewOf('n01', here)).toMatchObject(unknown('qstat lists 0 of the 1 slots'));
    expect(filtered.viewOf('n02', elsewhere)).toMatchObject(ROGUE);

    const cut = lab.write('cut', '#!/bin/sh\n/usr/bin/qstat "$@" | head -n 10');
    await head.run(`install -D ${cut} /opt/cut/qstat`);
    const cutOff = await watchToo({ policy: viaHead(', path: /opt/cut'), lifetime: 'once' });
    expect(cutOff.viewOf('n02', elsewhere)).toMatchObject(unknown('not whole XML'));
  });

  it("shows queues and nodes with Grid Engine's own figures", async () => {
    await lab.submit('u2001', uniqueSleep(), "-pe mpi 4 -q long.q -N 'a<b>&c' -l h_rt=1:0:0,h_vmem=1G");
    await lab.submit('u2002', ':', '-h -q batch.q -t 1-50');
    await eventually(() => listed().jobs.map(({ state }) => state)).toEqual(['r', 'hqw']);
    expect(listed().jobs[0]).toMatchObject({
      name: 'a<b>&c',
      timeLimitSeconds: 3600,
      allocated: { memoryBytes: 2 ** 32 },
    });

    const own = (await lab.run('qstat -g c | tail -n +3'))
      .trim()
      .split('\n')
      .map((line) => line.split(/ +/));
    expect(own.map(([name, , used, , , total]) => [name, used, total])).toEqual([
      ['batch.q', '0', '16'],
      ['long.q', '4', '16'],
    ]);
    expect(await watched.engine.call('dashboard.cluster', {})).toMatchObject({
      value: {
        queues: [
          {
            name: 'batch.q',
            pendingJobs: 50,
            allocated: { cores: 0 },
            demand: { cores: 50 },
            maxShare: { cores: 16 },
          },
          { name: 'long.q', runningJobs: 1, allocated: { cores: 4 }, maxShare: { cores: 16 } },
        ],
      },
    });
    const jobs = () => watched.engine.call('dashboard.jobs', {});
    await expect
      .poll(jobs, PATIENTLY)
      .toMatchObject({ value: { rows: [{ usedCores: 0, usedBytes: expect.any(Number) }] } });
    const cores = Number(await lab.run('qhost -h n01 | awk \'$1 == "n01" { print $3 }\''));
    expect(watched.fleet.schedulers.reportFor('n01')).toMatchObject({
      state: 'in use',
      total: { cores },
      allocated: { cores: 2 },
    });
  });

  it('drains and resumes as an operator or through sudo, and says why another login cannot', async () => {
    const states = () => lab.run('qselect -qs d; :');
    const { schedulers } = watched.fleet;
    await expect(schedulers.drain('n02', 'stuck')).rejects.toThrow('no permission to modify queue');

    await lab.run('qconf -ao admin');
    await schedulers.drain('n02', 'stuck');
    await lab.run('qconf -do admin');
    expect(await states()).toBe('batch.q@n02\nlong.q@n02\n');
    expect(schedulers.reportFor('n02')).toMatchObject({ state: 'disabled', drained: true });
    expect(schedulers.reportFor('n01')).toMatchObject({ drained: false });

    for (const node of lab.nodes)
      await node.run("echo 'admin ALL=(root) NOPASSWD: /usr/bin/qmod' >>/etc/sudoers");
    await schedulers.resume('n02');
    expect(await states()).toBe('');
    expect(schedulers.reportFor('n02')).toMatchObject({ state: 'idle', drained: false });
  });

  // Last, since the execution hosts take half a minute to find the new master.
  it('calls nothing rogue while the master is dead, and recovers with it', async () => {
    const job = await runJob('u2001');
    const rogue = await outsideJobs('n01', 'u2002');
    await sees('n01', job.pid, inJob(job.id));
    await sees('n01', rogue, ROGUE);
    await lab.stopMaster();
    try {
      await sees('n01', rogue, unknown('Grid Engine could not be asked'));
      expect(statusOf(watched)?.state).toBe('unreachable');
      expect(watched.viewOf('n01', job.pid)).toMatchObject(inJob(job.id));
    } finally {
      await lab.startMaster();
    }
    await sees('n01', rogue, ROGUE);
    expect(watched.viewOf('n01', job.detached)).toMatchObject(inJob(job.id));
    await lab.run(`qdel -f ${job.id}`);
  });
});
