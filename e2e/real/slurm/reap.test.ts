import { afterAll, beforeAll, expect, test } from 'vitest';
import { waitFor } from '../../lab';
import { startSlurmLab, type SlurmLab } from '../../lab/slurm';
import { describeLab } from '../../lab/vitest';
import { openOperator, type Operator } from '../../engine/testing/operator';
import { startWitness } from '../../engine/testing/witness';

/** Slurm is asked so seldom that only a reap's own question can bring news. */
const POLICY = { scheduler: [{ kind: 'slurm', interval: '10m' }], jobEndGrace: '0s' };

describeLab('reaping under Slurm', () => {
  let lab: SlurmLab;
  let operator: Operator;
  beforeAll(async () => {
    lab = await startSlurmLab();
    operator = await openOperator(lab, { login: 'root', policy: POLICY });
  });
  afterAll(async () => {
    await operator.close();
    await lab.close();
  });

  async function rogueWitness(user: string) {
    const node = lab.node('n01');
    const witness = await startWitness(node, user);
    await operator.awaitVerdict(node, witness.pid, 'unknown');
    await operator.fleet.schedulers.askNow();
    return { ...witness, id: await operator.awaitVerdict(node, witness.pid) };
  }

  test('a reap asks Slurm again, and spares its target if there is no answer', async () => {
    const { id, heard } = await rogueWitness('u2001');
    await lab.stopController();
    const { results } = await operator.reap([id]).finally(() => lab.startController());
    expect(results).toMatchObject([{ outcome: 'spared', detail: expect.stringContaining('it is unknown') }]);
    expect(heard()).toEqual([]);
  });

  test('what one job left behind goes, and what a live job runs stays', async () => {
    const node = lab.node('n02');
    const live = await lab.startJob('u2005', 'sleep 1000', '-w n02');
    const [left, other] = await Promise.all(
      [9001, 9002].map((job) => {
        const cgroup = node.createCgroup(`/slurm/uid_2004/job_${job}/step_batch`);
        return node.daemon('exec sleep 1000', { user: 'u2004', cgroup });
      }),
    );
    await operator.awaitVerdict(node, left!, 'unknown');
    await operator.awaitVerdict(node, other!, 'unknown');
    await operator.fleet.schedulers.askNow();
    await operator.awaitVerdict(node, left!);
    const reapJob = async (job: string) =>
      (await operator.call('reap.run', { requestId: `job-${job}`, selection: { kind: 'rogues', job } }))
        .results;
    expect(await reapJob(live)).toEqual([]);
    expect(await reapJob('9001')).toMatchObject([{ pid: left, outcome: 'gone' }]);
    expect(node.isAlive(other!)).toBe(true);
    await lab.cancelAll();
  });

  test('a warned owner who gets a job is spared, and no rule reaps what predates the job', async () => {
    const { id, pid, heard } = await rogueWitness('u2002');
    await operator.reap([id], { requestId: 'warned', warnSeconds: 600 });
    const node = operator.fleet.nodes.get('n01')!;
    const started = lab.node('n01').process(pid)!.startTicks / 100;
    await waitFor('it to predate the job', () => node.snapshot!.uptimeSeconds - started > 3);
    await lab.startJob('u2002', 'sleep 1000', '-w n01');
    await operator.fleet.schedulers.askNow();
    expect((await operator.call('reap.await', { requestId: 'warned' })).results).toMatchObject([
      { outcome: 'spared', detail: 'its owner has gained an allocation here' },
    ]);

    const rules = [{ action: 'reap', users: 'u2002' }, { action: 'notify' }];
    await operator.setPolicy({ ...POLICY, enforcement: { mode: 'enforce', rules } });
    await operator.fleet.schedulers.askNow();
    await waitFor('a notice', async () => (await operator.story(id)).includes('notice notify'));
    expect(heard()).toEqual([]);
    await operator.setPolicy(POLICY);
  });

  test('a process in uninterruptible sleep survives, and its node can be drained and resumed', async () => {
    const node = lab.node('n02');
    const cgroup = node.createCgroup('/user.slice/user-2003.slice/session-9.scope');
    const pid = await node.daemon('exec sleep 1000', { user: 'u2003', cgroup });
    await operator.awaitVerdict(node, pid, 'unknown');
    await operator.fleet.schedulers.askNow();
    const id = await operator.awaitVerdict(node, pid);
    cgroup.write('freezer.state', 'FROZEN');
    const reaping = operator.reap([id], { action: { kind: 'kill' } });
    expect(await reaping.finally(() => cgroup.write('freezer.state', 'THAWED'))).toMatchObject({
      results: [{ outcome: 'survived', detail: expect.stringContaining('uninterruptible sleep') }],
      drainable: ['n02'],
    });

    const state = () => lab.head.run('sinfo -h -p batch -n n02 -o "%T %E"');
    await operator.call('nodes.drain', { hosts: ['n02'], reason: 'stuck; $(id)' });
    expect(await state()).toBe('drained stuck; $(id)\n');
    expect(await operator.call('nodes.resume', { hosts: ['n02'] })).toEqual([{ host: 'n02', error: null }]);
    expect(await state()).toMatch(/^idle/);
    expect(await operator.audit({ event: 'node', outcome: 'applied' })).toMatchObject([
      { action: 'drain-node', host: 'n02' },
      { action: 'resume-node', host: 'n02' },
    ]);
  });
});
