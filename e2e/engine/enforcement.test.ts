import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import type { EventName } from '../../shared/contract/enforcement';
import { startLab, waitFor, type Lab, type LabNode } from '../lab';
import { describeLab } from '../lab/vitest';
import { clearUsers, idOf, openOperator, type Operator, type OperatorOptions } from './testing/operator';
import { startWitness } from './testing/witness';

const enforcing = (enforcement: object = {}) => ({
  enforcement: { mode: 'enforce', grace: '200ms', rules: [{ name: 'all', action: 'reap' }], ...enforcement },
});

describeLab('enforcement', () => {
  let lab: Lab;
  let n01: LabNode;
  let n02: LabNode;
  beforeAll(async () => {
    const sudo = 'ALL=(root) NOPASSWD: /usr/bin/kill, /usr/bin/tee ^/dev/(pts/|tty)[0-9]+$';
    lab = await startLab({ nodes: 2, users: [{ name: 'admin', uid: 1500, sudo }] });
    [n01, n02] = lab.nodes as [LabNode, LabNode];
  });
  afterEach(() => Promise.all(lab.nodes.map(clearUsers)));
  afterAll(() => lab.close());

  async function open(options: OperatorOptions) {
    const operator = await openOperator(lab, options);
    onTestFinished(operator.close);
    return operator;
  }
  const sleeper = (node: LabNode, user: string, seconds = 1000) =>
    node.daemon(`exec sleep ${seconds}`, { user });
  const ended = (node: LabNode, pid: number) => waitFor(`${pid} to end`, () => !node.isAlive(pid));
  const eventOf = ({ events }: Operator, name: EventName) =>
    waitFor(name, () => events.find(({ event }) => event === name));
  const status = (operator: Operator) => operator.call('enforcement.status', {});

  test('a warning reaches the terminal and the hook as text, and only what is still rogue goes', async () => {
    const hooked = join(lab.dir, 'hooked');
    const hooks = { enforcement: { hooks: [{ command: `cat >>${hooked}`, events: 'warning' }] } };
    const operator = await open({ policy: hooks });
    await n01.daemon(`exec script -qf -c 'exec sleep 2000' /tmp/terminal < <(sleep 2001)`, { user: 'u2001' });
    const title = String.raw`$(touch /tmp/ran)\e[2J\n\\033%s`;
    const stays = await n01.daemon(`exec -a $'${title}' sleep 1000`, { user: 'u2001' });
    const [ends, gains] = [await sleeper(n01, 'u2003'), await startWitness(n01, 'u2004')];
    const ids = await Promise.all([stays, ends, gains.pid].map((pid) => operator.awaitVerdict(n01, pid)));

    const warned = await operator.reap(ids, { requestId: 'graceful', warnSeconds: 3 });
    expect(warned.results).toMatchObject([
      { outcome: 'warned', detail: 'told on 1 of 1 terminal' },
      { outcome: 'warned', detail: 'the owner has no terminal here' },
      { outcome: 'warned' },
    ]);
    expect([(await status(operator)).warnings.length, n01.isAlive(stays)]).toEqual([3, true]);
    await operator.setPolicy({ ...hooks, reservations: [{ user: 'u2004' }] });
    await n01.run(`kill ${ends}`);

    const { results } = await operator.call('reap.await', { requestId: 'graceful' });
    expect(ids.map((id) => results.find((result) => result.id === id)?.outcome)).toEqual([
      'gone',
      'already-gone',
      'spared',
    ]);
    expect([n01.isAlive(stays), gains.heard()]).toEqual([false, []]);
    const shown = readFileSync(n01.path('/tmp/terminal'), 'utf8');
    expect(shown).toMatch(/1 process of yours on n01 will be ended\s+in 3s, at .* UTC/);
    expect(shown).toContain(String.raw`${stays} ($(touch /tmp/ran)\u001b[2J\n\033%s 1000)`);
    expect(shown).toContain('Why: u2001');
    expect(existsSync(n01.path('/tmp/ran'))).toBe(false);
    const delivered = readFileSync(hooked, 'utf8').trim().split('\n');
    expect(delivered.map((line) => JSON.parse(line).user)).toEqual(['u2001', 'u2003', 'u2004']);
  });

  test('a rule warns once, its warning outlives a restart, and a cancelled one stays cancelled', async () => {
    const policy = enforcing({ rules: [{ action: 'warn', deadline: '4s' }] });
    const [doomed, reprieved] = await Promise.all([sleeper(n01, 'u2001'), startWitness(n02, 'u2003')]);
    const [doomedId, reprievedId] = [idOf(n01, doomed), idOf(n02, reprieved.pid)];
    const first = await open({ policy: { ...policy, exempt: { users: ['u2001'] } } });
    const warning = await waitFor('a warning', async () => (await status(first)).warnings[0]);
    await first.call('enforcement.cancelWarning', { requestId: warning.requestId });
    await first.setPolicy(policy);
    await waitFor('its outcome', async () => (await first.story(doomedId)).includes('outcome warned'));
    await first.close();

    const second = await open({ policy, home: first.home });
    await waitFor('its end', async () => (await second.story(doomedId)).includes('outcome gone'));
    expect(await second.story(doomedId)).toEqual([
      'intent warn',
      'outcome warned',
      'intent TERM',
      'outcome gone',
    ]);
    expect(await second.story(reprievedId)).toEqual(['intent warn', 'outcome warned', 'outcome spared']);
    expect(reprieved.heard()).toEqual([]);
  });

  test('a warning is in the audit log before anyone can see or cancel it', async () => {
    const operator = await open({});
    const id = await operator.awaitVerdict(n01, await sleeper(n01, 'u2001'));
    const { desk, warnings } = operator.enforcer;
    desk.events.on('event', (each) => {
      if (each.event === 'warning') warnings.cancel(each.requestId, 'admin');
    });
    await operator.reap([id], { warnSeconds: 600 });
    expect(await operator.story(id)).toEqual(['intent warn', 'outcome warned', 'outcome spared']);
  });

  test('rules start in shadow, and once enforced leave snoozed rogues and nodes in maintenance alone', async () => {
    const rules = [
      { name: 'heads-up', users: 'u2005', action: 'notify' },
      { name: 'all', action: 'reap' },
    ];
    const operator = await open({ policy: { enforcement: { rules } } });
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

  test('the breaker trips before the first signal, holds over a restart, and is reset from another console', async () => {
    const policy = enforcing({ breaker: { nodes: 1 } });
    const witnesses = await Promise.all(lab.nodes.map((node) => startWitness(node, 'u2001')));
    const first = await open({ policy: { ...policy, reservations: [{ user: 'u2001' }] } });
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
    const second = await open({ policy: lenient, home: first.home });
    const standby = await open({ policy: lenient, home: first.home });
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
    const operator = await open({});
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
    const operator = await open({ policy: enforcing({ respawn: { limit: 2 } }) });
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
    const operator = await open({});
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
