import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startLab, waitFor, type Lab, type LabNode } from '../lab';
import { describeLab } from '../lab/vitest';
import { enforcing, eventOf, sleeper, status } from './testing/enforcing';
import { clearUsers, idOf, startOperator } from './testing/operator';
import { startWitness } from './testing/witness';

describeLab('enforcement', () => {
  let lab: Lab;
  let n01: LabNode;
  let n02: LabNode;
  beforeAll(async () => {
    lab = await startLab({ nodes: 2 });
    [n01, n02] = lab.nodes as [LabNode, LabNode];
  });
  afterEach(() => Promise.all(lab.nodes.map(clearUsers)));
  afterAll(() => lab.close());

  const ended = (node: LabNode, pid: number) => waitFor(`${pid} to end`, () => !node.isAlive(pid));

  test('rules start in shadow, and once enforced leave snoozed rogues and nodes in maintenance alone', async () => {
    const rules = [
      { name: 'heads-up', users: 'u2005', action: 'notify' },
      { name: 'all', action: 'reap' },
    ];
    const operator = await startOperator(lab, { policy: { enforcement: { rules } } });
    const [plain, snoozed, noted, maintained] = await Promise.all([
      sleeper(n01, 'u2001'),
      sleeper(n01, 'u2003'),
      sleeper(n01, 'u2005'),
      sleeper(n02, 'u2004'),
    ]);
    const plainId = idOf(n01, plain);
    await waitFor('four records', async () => (await operator.audit()).length === 4);
    expect(await operator.story(plainId)).toEqual(['shadow reap']);
    expect(await operator.story(idOf(n01, noted))).toEqual(['notice notify']);
    expect([(await status(operator)).mode, n01.isAlive(plain)]).toEqual(['shadow', true]);

    await operator.call('rogues.snooze', { user: 'u2003', command: 'sleep', hosts: null, seconds: 3600 });
    await operator.call('enforcement.startMaintenance', { hosts: ['n02'], reason: 'benchmarks' });
    await operator.setPolicy(enforcing({ rules }));
    await eventOf(operator, 'reaped');
    expect(await operator.story(plainId)).toEqual(['shadow reap', 'intent TERM', 'outcome gone']);
    expect(n02.isAlive(maintained)).toBe(true);

    await operator.call('enforcement.endMaintenance', { hosts: ['n02'] });
    await ended(n02, maintained);
    expect([n01.isAlive(snoozed), n01.isAlive(noted)]).toEqual([true, true]);
    expect(
      (await operator.audit({ event: 'intent' })).map(({ user, operator: by }) => `${user} ${by}`),
    ).toEqual(['u2001 policy:all', 'u2004 policy:all']);
  });

  test("a search takes an editor's server with its child, and neither its parent nor what is exempt", async () => {
    const server = 'exec -a /home/.vscode-server/node bash -c "sleep 7001 & wait"';
    const parent = await n01.daemon(`bash -c '${server}' & exec sleep 7002`, { user: 'u2001' });
    const exempt = await n01.daemon(`exec bash -c '${server.replace('7001', '7003')}'`, { user: 'u2003' });
    const rules = [{ where: 'origin:editor', action: 'reap' }];
    const operator = await startOperator(lab, {
      policy: { ...enforcing({ rules }), exempt: { where: 'user:u2003 cmd:.vscode-server' } },
    });
    await eventOf(operator, 'reaped');
    expect((await operator.audit({ event: 'intent' })).map(({ args }) => args)).toEqual([
      expect.stringContaining('.vscode-server/node -c sleep 7001'),
      'sleep 7001',
    ]);
    expect([n01.isAlive(parent), n01.isAlive(exempt)]).toEqual([true, true]);
  });

  test('the breaker trips before the first signal, holds over a restart, and is reset from another console', async () => {
    const policy = enforcing({ breaker: { nodes: 1 } });
    const witnesses = await Promise.all(lab.nodes.map((node) => startWitness(node, 'u2001')));
    const first = await startOperator(lab, { policy: { ...policy, reservations: [{ user: 'u2001' }] } });
    await Promise.all(
      witnesses.map(({ pid }, index) => first.awaitVerdict(lab.nodes[index]!, pid, 'reserved')),
    );
    await first.setPolicy(policy);
    expect(await eventOf(first, 'breaker')).toMatchObject({
      halted: true,
      message: expect.stringContaining('2 nodes'),
    });
    await first.close();

    const lenient = enforcing({ rules: [{ users: 'u2005', action: 'notify' }, { action: 'reap' }] });
    const second = await startOperator(lab, { policy: lenient, home: first.home });
    const standby = await startOperator(lab, { policy: lenient, home: first.home });
    await sleeper(n01, 'u2005');
    await eventOf(second, 'notice');
    expect(witnesses.flatMap(({ heard }) => heard())).toEqual([]);
    expect(await status(standby)).toMatchObject({ enforcer: false, breaker: { cause: expect.any(String) } });

    await standby.call('enforcement.resetBreaker', {});
    await Promise.all(witnesses.map(({ pid }, index) => ended(lab.nodes[index]!, pid)));
    expect(witnesses.flatMap(({ heard }) => heard().filter((name) => name === 'TERM'))).toHaveLength(2);
    await second.close();
    await waitFor('the standby to take over', async () => (await status(standby)).enforcer);
  });

  test('a node that may be a login node is left out of bulk and automatic reaping', async () => {
    const daemons = await Promise.all(
      ['slurmctld', 'slurmd'].map((name) =>
        n02.daemon(`cp /usr/bin/sleep /tmp/${name}; exec /tmp/${name} 1000`),
      ),
    );
    onTestFinished(() => n02.run(`kill ${daemons.join(' ')}`).then(() => {}));
    const operator = await startOperator(lab);
    await waitFor('the suggestion', () => operator.fleet.nodes.get('n02')!.summary().suggestedLoginNode);
    const witness = await startWitness(n02, 'u2001');
    await operator.awaitVerdict(n02, witness.pid);
    const { results } = await operator.call('reap.run', { requestId: 'bulk', selection: { kind: 'rogues' } });
    expect(results).toMatchObject([{ outcome: 'spared', detail: expect.stringContaining('login node') }]);
    await operator.setPolicy(enforcing());
    await ended(n01, await sleeper(n01, 'u2003'));
    expect(witness.heard()).toEqual([]);
  });

  test('a rogue that comes back is reported with what restarts it, and then left alone', async () => {
    const operator = await startOperator(lab, { policy: enforcing({ respawn: { limit: 2 } }) });
    const loopOf = (uid: number) => `while [[ ! -e /tmp/stop ]]; do setpriv --reuid=${uid} sleep 1000; done`;
    const loop = await n01.daemon(loopOf(2001));
    await n01.daemon(`cp /bin/bash /tmp/cron; exec /tmp/cron -c '${loopOf(2004)}'`);
    const cgroup = n01.createCgroup('/user.slice/user-2005.slice/user@2005.service/app.slice/miner.service');
    await n01.daemon(loopOf(2005), { cgroup });
    const leftAlone = () => operator.events.filter((each) => each.event === 'respawn' && each.leftAlone);
    await waitFor('it to give up', () => leftAlone().length === 3);
    expect((await status(operator)).respawns).toMatchObject([
      { user: 'u2001', times: 2, restartedBy: expect.stringContaining(`its parent ${loop} (bash -c while`) },
      { user: 'u2004', times: 2, restartedBy: 'cron' },
      { user: 'u2005', times: 2, restartedBy: 'user unit miner.service' },
    ]);
    await ended(n02, await sleeper(n02, 'u2003'));
    expect(await operator.audit({ event: 'intent', user: 'u2001' })).toHaveLength(2);
    await n01.run('touch /tmp/stop');
  });

  test("a rule never reaps unknown, not even a rogue's young child", async () => {
    const operator = await startOperator(lab);
    const parent = await n01.daemon(`trap 'sleep 1234 &' TERM; while :; do read -rt 1000 <> <(:); done`, {
      user: 'u2001',
    });
    await waitFor(
      'it to age',
      () =>
        operator.fleet.find(idOf(n01, parent))?.process &&
        operator.fleet.nodes.get('n01')!.snapshot!.uptimeSeconds - n01.process(parent)!.startTicks / 100 > 4,
    );
    await operator.setPolicy({ ...enforcing(), minAge: '4s' });
    const reaped = await eventOf(operator, 'reaped');
    expect(reaped).toMatchObject({
      results: expect.arrayContaining([
        expect.objectContaining({ pid: parent, outcome: 'gone' }),
        expect.objectContaining({ args: 'sleep 1234', outcome: 'spared' }),
      ]),
    });
    expect(new Set((await operator.audit({ event: 'intent' })).map(({ verdict }) => verdict))).toEqual(
      new Set(['rogue']),
    );
  });
});
