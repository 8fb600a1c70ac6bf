import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { startLab, waitFor, type Lab, type LabNode } from '../lab';
import { describeLab } from '../lab/vitest';
import { enforcing, eventOf, sleeper, status } from './testing/enforcing';
import { clearUsers, idOf, startOperator } from './testing/operator';
import { startWitness } from './testing/witness';

describeLab('warnings', () => {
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

  test('a warning reaches the terminal and the hook as text, and only what is still rogue goes', async () => {
    const hooked = join(lab.dir, 'hooked');
    const hooks = { enforcement: { hooks: [{ command: `cat >>${hooked}`, events: 'warning' }] } };
    const operator = await startOperator(lab, { policy: hooks });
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
    const first = await startOperator(lab, { policy: { ...policy, exempt: { users: ['u2001'] } } });
    const warning = await waitFor('a warning', async () => (await status(first)).warnings[0]);
    await first.call('enforcement.cancelWarning', { requestId: warning.requestId });
    await first.setPolicy(policy);
    await waitFor('its outcome', async () => (await first.story(doomedId)).includes('outcome warned'));
    await first.close();

    const second = await startOperator(lab, { policy, home: first.home });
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
    const operator = await startOperator(lab);
    const id = await operator.awaitVerdict(n01, await sleeper(n01, 'u2001'));
    const { actions, warnings } = operator.enforcer;
    actions.events.on('event', (each) => {
      if (each.event === 'warning') warnings.cancel({ requestId: each.requestId }, 'admin');
    });
    await operator.reap([id], { warnSeconds: 600 });
    expect(await operator.story(id)).toEqual(['intent warn', 'outcome warned', 'outcome spared']);
  });

  test('a cancellation also holds on a node whose owners were still being told', async () => {
    const operator = await startOperator(lab);
    const [prompt, slow] = await Promise.all([startWitness(n01, 'u2001'), startWitness(n02, 'u2003')]);
    const ids = [await operator.awaitVerdict(n01, prompt.pid), await operator.awaitVerdict(n02, slow.pid)];
    await n02.freeze();
    const warning = operator.reap(ids, { requestId: 'halfway', warnSeconds: 3 });
    await eventOf(operator, 'warning')
      .then(() => operator.call('enforcement.cancelWarning', { requestId: 'halfway' }))
      .finally(() => n02.thaw());
    await warning;

    const { results } = await operator.call('reap.await', { requestId: 'halfway' });
    expect(results).toMatchObject(ids.map((id) => ({ id, detail: 'the warning was cancelled' })));
    expect([...prompt.heard(), ...slow.heard()]).toEqual([]);
  });

  test('a cancellation leaves a request with a like id standing', async () => {
    const operator = await startOperator(lab);
    for (const requestId of ['night', 'night2']) {
      const id = await operator.awaitVerdict(n01, await sleeper(n01, 'u2001'));
      await operator.reap([id], { requestId, warnSeconds: 600 });
    }
    await operator.call('enforcement.cancelWarning', { requestId: 'night2' });
    const { warnings } = operator.enforcer;
    await warnings.sweep();
    expect(warnings.pending()).toMatchObject([{ requestId: 'night' }]);
  });
});
