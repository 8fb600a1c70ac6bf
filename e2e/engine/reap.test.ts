import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { AuditLog } from '../../main/act/audit/audit-log';
import { AUDIT_MIGRATIONS } from '../../main/act/audit/schema';
import { subjectOf } from '../../main/act/reap/audit-entries';
import { openDatabase } from '../../main/base/sqlite/database';
import type { ReapReport } from '../../shared/contract/reap';
import { startLab, waitFor, type Lab, type LabNode } from '../lab';
import { describeLab } from '../lab/vitest';
import { clearUsers, idOf, openOperator, startOperator, type Operator } from './testing/operator';
import { reusePid, startSyslog, startWitness } from './testing/witness';

const POLICY = { reservations: [{ user: 'u2002' }], exempt: { commands: ['tail'] } };
const outcomes = ({ results }: ReapReport) => results.map(({ outcome }) => outcome);

describeLab('reaping', () => {
  let lab: Lab;
  let node: LabNode;
  let operator: Operator;
  beforeAll(async () => {
    const sudo = 'ALL=(root) NOPASSWD: /usr/bin/kill, /usr/bin/renice';
    lab = await startLab({ users: [{ name: 'admin', uid: 1500, sudo }] });
    node = lab.node('n01');
    operator = await openOperator(lab, { policy: POLICY });
  });
  afterEach(async () => {
    await clearUsers(node);
    await operator.setPolicy(POLICY);
  });
  afterAll(async () => {
    await operator.close();
    await lab.close();
  });

  const pidOf = (args: string) =>
    waitFor(args, () => node.processes().find((each) => each.args === args)?.pid);
  const livingOf = (uid: number) => node.processes().filter((each) => each.uid === uid && each.state !== 'Z');
  async function rogueWitness() {
    const witness = await startWitness(node, 'u2001');
    return { ...witness, id: await operator.awaitVerdict(node, witness.pid) };
  }

  test('a rogue tree goes, and its exempt child, its neighbour and reserved work stay', async () => {
    const syslog = await startSyslog(node);
    const root = await node.daemon('sleep 1000 & tail -f /dev/null & wait', { user: 'u2001' });
    const [neighbour, reserved] = await Promise.all([rogueWitness(), startWitness(node, 'u2002')]);
    const child = await operator.awaitVerdict(node, await pidOf('sleep 1000'));
    const exempt = await operator.awaitVerdict(node, await pidOf('tail -f /dev/null'), 'exempt');
    const id = await operator.awaitVerdict(node, root);

    const plan = await operator.call('reap.plan', { selection: { kind: 'ids', ids: [id] } });
    expect(plan.targets).toMatchObject([
      { id, descendant: false },
      { id: child, descendant: true },
    ]);
    expect(plan.skipped).toMatchObject([{ id: exempt, outcome: 'spared' }]);

    const { results } = await operator.reap([id]);
    expect(Object.fromEntries(results.map((result) => [result.id, result.outcome]))).toEqual({
      [id]: 'gone',
      [child]: 'gone',
      [exempt]: 'spared',
    });
    expect(
      livingOf(2001)
        .map(({ pid }) => idOf(node, pid))
        .toSorted(),
    ).toEqual([exempt, neighbour.id].toSorted());
    expect([...neighbour.heard(), ...reserved.heard()]).toEqual([]);
    expect((await operator.audit()).filter(({ processId }) => processId === id)).toMatchObject([
      {
        event: 'intent',
        action: 'TERM',
        user: 'u2001',
        reason: 'no-allocation',
        evidence: expect.stringContaining('u2001'),
      },
      { event: 'outcome', outcome: 'gone', operator: expect.any(String) },
    ]);
    await expect
      .poll(syslog)
      .toMatch(new RegExp(`rackwarden: event=outcome .*outcome=gone .*pid=${root} user=u2001`));
  });

  test('a rogue that ignores TERM gets it once, and then KILL', async () => {
    const { id, pid, heard } = await rogueWitness();
    expect(outcomes(await operator.reap([id]))).toEqual(['gone']);
    expect(node.isAlive(pid)).toBe(false);
    expect(heard().filter((name) => name === 'TERM')).toHaveLength(1);
    expect(await operator.story(id)).toEqual(['intent TERM', 'intent KILL', 'outcome gone']);
  });

  test.each([
    ['children', `trap '' TERM; while :; do sleep 1000 & sleep 0.1; done`],
    ['orphans', `trap '' TERM; while :; do (sleep 1000 &); sleep 0.1; done`],
    ['a chain of copies', `trap '' TERM; link() { sleep 0.4; link & exec sleep 1000; }; link`],
    ['a successor on TERM', `trap 'setsid bash -c "$BASH_EXECUTION_STRING" & exit' TERM; sleep 1000 & wait`],
  ])('a rogue that keeps forking %s still goes', async (_kind, script) => {
    await operator.setPolicy({ ...POLICY, minAge: '1s' });
    await operator.awaitVerdict(node, await node.daemon(script, { user: 'u2001' }));
    const action = { kind: 'terminate', graceSeconds: 1 } as const;
    const report = await operator.call('reap.run', {
      requestId: `fork-${Date.now()}`,
      selection: { kind: 'rogues', user: 'u2001' },
      action,
    });
    expect(livingOf(2001)).toEqual([]);
    expect(outcomes(report).filter((outcome) => !outcome.endsWith('gone'))).toEqual([]);
  });

  test('a copy of the command that starts before the first signal is left alone', async () => {
    const other = await startOperator(lab, { policy: POLICY, intervalSeconds: 600 });
    const listed = await operator.awaitVerdict(node, await node.daemon('exec sleep 1000', { user: 'u2001' }));
    await other.fleet.nodes.get('n01')!.refresh();
    const copy = await node.daemon('exec sleep 1000', { user: 'u2001' });
    await operator.awaitVerdict(node, copy);
    expect(outcomes(await other.reap([listed]))).toEqual(['gone']);
    expect(node.isAlive(copy)).toBe(true);
  });

  test('more reaps at once than sshd allows sessions all succeed', async () => {
    const pids = await Promise.all(
      Array.from({ length: 12 }, () => node.daemon('exec sleep 1000', { user: 'u2001' })),
    );
    const ids = await Promise.all(pids.map((pid) => operator.awaitVerdict(node, pid)));
    const reports = await Promise.all(ids.map((id) => operator.reap([id])));
    expect(reports.flatMap(outcomes)).toEqual(ids.map(() => 'gone'));
  });

  test("the owner's unrelated work that starts during a reap is left alone", async () => {
    const { id, heard } = await rogueWitness();
    const reaping = operator.reap([id], { action: { kind: 'terminate', graceSeconds: 1.5 } });
    await waitFor('TERM', () => heard().includes('TERM'));
    const newcomer = await startWitness(node, 'u2001');
    expect(outcomes(await reaping)).toEqual(['gone']);
    expect([node.isAlive(newcomer.pid), newcomer.heard()]).toEqual([true, []]);
  });

  test('a reused PID is never signalled, even if its new process is rogue too', async () => {
    const first = await rogueWitness();
    const second = await reusePid(node, first.pid, 'u2001');
    await operator.awaitVerdict(node, second.pid);
    expect(outcomes(await operator.reap([first.id], { override: true }))).toEqual(['already-gone']);
    expect([node.isAlive(second.pid), second.heard()]).toEqual([true, []]);
  });

  test('a repeated request signals once, from whichever console it comes', async () => {
    const { id, heard } = await rogueWitness();
    const request = { requestId: 'twice', action: { kind: 'signal', signal: 'USR1' } } as const;
    const other = await startOperator(lab, { home: operator.home, policy: POLICY, lifetime: 'once' });
    const reports = await Promise.all([
      operator.reap([id], request),
      other.reap([id], request),
      operator.reap([id], request),
    ]);
    reports.push(await other.reap([id], request));
    expect(reports.filter(({ repeated }) => !repeated)).toHaveLength(1);
    for (const report of reports) expect(report.results).toEqual(reports[0].results);
    await waitFor('USR1', () => heard().includes('USR1'));
    expect(heard().filter((name) => name === 'USR1')).toHaveLength(1);
    expect(await operator.story(id)).toEqual(['intent USR1', 'outcome applied']);
  });

  test('the next command records what a crash left open, and its id signals nothing more', async () => {
    const [ended, living] = await Promise.all([rogueWitness(), rogueWitness()]);
    await node.run(`kill -KILL ${ended.pid}`);
    const home = join(lab.dir, 'crashed');
    const log = new AuditLog(home);
    const heading = { at: 0, cluster: 'lab', requestId: 'crashed', operator: 'root' };
    log.begin({ id: 'crashed', clusterId: 'another', operator: 'root', action: 'terminate', deadline: null });
    log.append(
      [ended, living].map(({ id }) => ({
        ...heading,
        ...subjectOf(id, null),
        event: 'intent',
        action: 'TERM',
      })),
    );

    await (await openOperator(lab, { home, lifetime: 'once' })).close();
    expect(log.entriesOfRequest('crashed').map(({ outcome }) => outcome)).toEqual([
      null,
      null,
      'gone',
      'unconfirmed',
    ]);
    const next = await startOperator(lab, { home, lifetime: 'once' });
    expect(await next.reap([living.id], { requestId: 'crashed' })).toMatchObject({
      repeated: true,
      results: { length: 2 },
    });
    expect(living.heard()).toEqual([]);
  });

  test('a target that is cleared during the grace period is not killed', async () => {
    const { id, pid, heard } = await rogueWitness();
    const reaping = operator.reap([id], { action: { kind: 'terminate', graceSeconds: 2 } });
    await waitFor('TERM', () => heard().includes('TERM'));
    await operator.setPolicy({ reservations: [{ user: 'u2001' }] });
    expect((await reaping).results).toMatchObject([
      { outcome: 'spared', detail: expect.stringMatching(/^after TERM, it is reserved/) },
    ]);
    expect(node.isAlive(pid)).toBe(true);
  });

  test('other verdicts need an override, and PID 1 and the collector refuse even that', async () => {
    const reserved = await startWitness(node, 'u2002');
    const id = await operator.awaitVerdict(node, reserved.pid, 'reserved');
    expect(outcomes(await operator.reap([id]))).toEqual(['spared']);
    expect(reserved.heard()).toEqual([]);

    // A look-up, or an earlier test's collector, may still be on its way out.
    const collector = await waitFor('the sampler alone', () => {
      const awks = node.processes().filter(({ uid, name }) => uid === 1500 && name.endsWith('awk'));
      return awks.length === 1 ? awks[0] : undefined;
    });
    const untouchable = [idOf(node, 1), idOf(node, collector.pid)];
    expect(outcomes(await operator.reap(untouchable, { override: true }))).toEqual(['spared', 'spared']);

    expect(outcomes(await operator.reap([id], { override: true, action: { kind: 'kill' } }))).toEqual([
      'gone',
    ]);
    expect(await operator.audit({ event: 'intent', user: 'u2002' })).toMatchObject([
      { action: 'KILL', detail: 'override' },
    ]);
  });

  test('a rogue is reniced and paused, and can be resumed once it is reserved', async () => {
    const { id, pid } = await rogueWitness();
    await operator.reap([id], { action: { kind: 'renice', nice: 15 } });
    await operator.reap([id], { action: { kind: 'pause' } });
    await waitFor('STOP', () => node.process(pid)?.state === 'T');
    expect(node.process(pid)!.nice).toBe(15);
    await operator.setPolicy({ reservations: [{ user: 'u2001' }] });
    expect(outcomes(await operator.reap([id], { action: { kind: 'resume' } }))).toEqual(['applied']);
    await waitFor('CONT', () => node.process(pid)?.state === 'S');
  });

  test('rogues are chosen by user, node set and search', async () => {
    const [first] = await Promise.all([rogueWitness(), node.daemon('exec sleep 1000', { user: 'u2003' })]);
    const sleeper = await operator.awaitVerdict(node, await pidOf('sleep 1000'));
    const chosen = async (filter: object) =>
      (await operator.call('reap.plan', { selection: { kind: 'rogues', ...filter } })).targets.map(
        ({ id }) => id,
      );
    expect((await chosen({ hosts: 'n[01]' })).toSorted()).toEqual([first.id, sleeper].toSorted());
    expect(await chosen({ user: 'u2003' })).toEqual([sleeper]);
    expect(await chosen({ where: 'perl' })).toEqual([first.id]);
    expect(await chosen({ job: '42' })).toEqual([]);
    await expect(chosen({ hosts: 'n02' })).rejects.toThrow("n02 is not one of this cluster's nodes");
  });

  test('nothing is signalled if the intent cannot be written', async () => {
    const { id, heard } = await rogueWitness();
    await operator.audit();
    const database = openDatabase(join(operator.home, 'audit.db'), AUDIT_MIGRATIONS);
    database.exec(
      `CREATE TRIGGER full BEFORE INSERT ON entries BEGIN SELECT RAISE(ABORT, 'disk is full'); END`,
    );
    const { results } = await operator.reap([id]).finally(() => database.exec('DROP TRIGGER full'));
    expect(results).toMatchObject([
      { outcome: 'denied', detail: expect.stringMatching(/nothing was sent.*disk is full/) },
    ]);
    expect(heard()).toEqual([]);
  });

  test.each([
    ['without sudo', { login: 'viewer' }, /sudo -n kill/],
    ['in read-only mode', { readOnly: true }, /read-only/],
  ])('%s a reap is denied, and the attempt is recorded', async (_case, options, cause) => {
    const { id, heard } = await rogueWitness();
    const other = await startOperator(lab, { policy: POLICY, ...options });
    expect(await other.reap([id]).then(({ results }) => results[0]!.detail, String)).toMatch(cause);
    expect(await other.audit()).toMatchObject([{ outcome: 'denied', detail: expect.stringMatching(cause) }]);
    expect(heard()).toEqual([]);
  });

  test('a link that drops during the grace period gives unconfirmed, and a node that is away gives denied', async () => {
    const { id, pid, heard } = await rogueWitness();
    const reaping = operator.reap([id], { action: { kind: 'terminate', graceSeconds: 60 } });
    await waitFor('CONT', () => heard().includes('CONT'));
    await node.dropLinks();
    expect(outcomes(await reaping)).toEqual(['unconfirmed']);
    expect(node.process(pid)!.state).toBe('S');

    await node.stop();
    await waitFor('offline', () => operator.fleet.nodes.get('n01')!.state === 'offline');
    expect((await operator.reap([id])).results).toMatchObject([
      { outcome: 'denied', detail: expect.stringContaining('offline') },
    ]);
    await node.start();
    await waitFor('live', () => operator.fleet.nodes.get('n01')!.state === 'live');
    expect(outcomes(await operator.reap([id]))).toEqual(['already-gone']);
  });
});
