import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { renderMetrics } from '../../../app/web/metrics/render';
import { describeCoverage, isAllClear } from '../../../shared/coverage';
import { startFakeSite, startSleeper } from '../testing/fake-site';
import { finish, pass } from '../testing/fake-time';

const ALPHA = { inventory: 'hosts', policy: 'policy.yaml', interval: 1 };
/** Other machines, with the same names. */
const BETA = { ...ALPHA, sshConfig: 'twin' };

async function openAll(clusters: object = { alpha: ALPHA, beta: BETA }, readOnly = false) {
  const site = startFakeSite();
  site.write('twin', '');
  site.write('site.yaml', stringify({ clusters }));
  const engine = site.engine('standing', readOnly);
  await finish(engine.open({ allClusters: true }));
  const reply = (name, input = {}) => finish(engine.call(name, input));
  async function call(name, input = {}) {
    const answer = await reply(name, input);
    if (!answer.ok) throw new Error(answer.message);
    return answer.value;
  }
  const reap = (request: object) => call('reap.run', { requestId: randomUUID(), ...request });
  await call('fleet.wait');
  return { site, engine, call, reply, reap, ofAlpha: site.n01, ofBeta: site.twins[0] };
}

test('the summary, inbox and search cover all clusters, and a request may name one', async () => {
  const { call, ofAlpha, ofBeta } = await openAll();
  startSleeper(ofAlpha, 'u2001');
  ofBeta.start('u2001', 'sleep 1000', { memoryMiB: 9000 });
  await pass(3);
  expect(describeCoverage(await call('fleet.summary'))).toBe('2 rogue processes on 2 of 4 nodes');
  const inbox = await call('rogues.inbox');
  expect(inbox).toMatchObject({ total: 2, treeCount: 2, rows: [{ cluster: 'beta' }, { cluster: 'alpha' }] });
  expect((await call('rogues.trees', { group: inbox.rows[1].key })).rows).toMatchObject([
    { cluster: 'alpha', id: expect.stringMatching(/^alpha\/n01:/) },
  ]);
  expect(await call('rogues.inbox', { cluster: 'Beta' })).toMatchObject({ total: 1 });
  await expect(call('rogues.inbox', { cluster: 'btea' })).rejects.toThrow('did you mean "beta"?');
  await expect(call('processes.search', { query: 'usr:x' })).rejects.toThrow('Did you mean "user"?');
  expect(await call('processes.detail', { id: inbox.rows[0].top.id })).toMatchObject({
    process: { cluster: 'beta' },
  });
});

test.each(['memory', 'pid', 'host'])(
  'pages of a search by %s neither overlap nor miss a row',
  async (sort) => {
    const { call } = await openAll();
    const idsOf = async (page: object) =>
      (await call('processes.search', { sort, ...page })).rows.map(({ id }) => id);
    const all = await idsOf({ limit: 10_000 });
    const paged = [];
    for (let offset = 0; offset < all.length; offset += 37)
      paged.push(...(await idsOf({ offset, limit: 37 })));
    expect(paged).toEqual(all);
    expect(new Set(all).size).toBe((await call('processes.search', { limit: 0 })).searched);
  },
);

test('an id reaches its own cluster alone, and one that names none is refused', async () => {
  const { call, reap, ofAlpha, ofBeta } = await openAll();
  const [inAlpha, inBeta] = [startSleeper(ofAlpha, 'u2001'), startSleeper(ofBeta, 'u2001')];
  await pass(3);
  const [tree] = (await call('rogues.trees', { cluster: 'beta' })).rows;
  await expect(reap({ selection: { kind: 'ids', ids: tree.ids } })).rejects.toThrow(
    'does not say which cluster',
  );
  await expect(reap({ selection: { kind: 'rogues', hosts: 'n01' } })).rejects.toThrow('say which cluster');
  await expect(call('enforcement.startMaintenance', { hosts: ['n01'], reason: 'x' })).rejects.toThrow(
    'name one of alpha, beta',
  );
  const ids = [`beta/${tree.id}`];
  expect((await reap({ cluster: 'alpha', selection: { kind: 'ids', ids } })).results).toMatchObject([
    { outcome: 'denied' },
  ]);
  expect((await reap({ selection: { kind: 'ids', ids } })).results).toMatchObject([
    { id: ids[0], cluster: 'beta', outcome: 'gone' },
  ]);
  expect([ofAlpha.isAlive(inAlpha), ofBeta.isAlive(inBeta)]).toEqual([true, false]);
});

test('a bulk request runs once in each cluster, and its warning is cancelled in all', async () => {
  const { call, reap, ofAlpha, ofBeta } = await openAll();
  for (const machine of [ofAlpha, ofBeta]) for (const user of ['u2001', 'u2002']) startSleeper(machine, user);
  await pass(3);
  await reap({ requestId: 'warn', selection: { kind: 'rogues', user: 'u2002' }, warnSeconds: 5 });
  expect((await call('enforcement.status')).warnings).toMatchObject([
    { cluster: 'alpha' },
    { cluster: 'beta' },
  ]);
  await call('enforcement.cancelWarning', { requestId: 'warn' });

  const request = { requestId: 'same', selection: { kind: 'rogues', user: 'u2001' } };
  expect(await reap(request)).toMatchObject({
    repeated: false,
    results: [{ outcome: 'gone' }, { outcome: 'gone' }],
  });
  expect(await reap(request)).toMatchObject({ repeated: true, requestId: 'same' });
  await pass(10);
  expect([ofAlpha, ofBeta].map(({ signals }) => signals.map(({ process }) => process.uid))).toEqual([
    [2001],
    [2001],
  ]);
  expect((await call('audit.query', { cluster: 'beta', outcome: 'gone' })).entries).toMatchObject([
    { requestId: 'same:beta' },
  ]);
});

test("a snooze from the common inbox is its own cluster's, and can be ended from there", async () => {
  const { call, ofAlpha, ofBeta } = await openAll();
  for (const machine of [ofAlpha, ofBeta]) startSleeper(machine, 'u2001');
  await pass(3);
  const [{ user, command, top }] = (await call('rogues.inbox')).rows;
  const { id } = await call('rogues.snooze', { user, command, ids: top.ids, seconds: 60 });
  expect(await call('rogues.inbox')).toMatchObject({ snoozedTrees: 1, rows: [{ cluster: 'beta' }] });
  expect(await call('rogues.snoozes')).toMatchObject([{ id, cluster: 'alpha' }]);
  await call('rogues.unsnooze', { id });
  expect(await call('rogues.inbox')).toMatchObject({ treeCount: 2 });
});

test('a cluster that cannot be opened is in the coverage, and is opened once it can be', async () => {
  const { site, engine, call, reap } = await openAll({ alpha: ALPHA, beta: { ...BETA, inventory: 'later' } });
  const summary = await call('fleet.summary');
  expect([isAllClear(summary), describeCoverage(summary)]).toEqual([
    false,
    expect.stringContaining('; beta out of reach'),
  ]);
  expect((await call('fleet.wait')).gaps).toEqual([
    expect.stringMatching(/^beta: It cannot be opened: .*later: no such file/),
  ]);
  expect((await reap({ selection: { kind: 'rogues' } })).failures).toEqual([
    expect.stringMatching(/^beta: /),
  ]);
  await expect(call('enforcement.cancelWarning', { user: 'u2001' })).rejects.toThrow(
    'beta: It cannot be opened',
  );
  expect(await finish(renderMetrics(engine.call))).toMatch(
    /cluster_up\{cluster="alpha"\} 1\n.*cluster_up\{cluster="beta"\} 0/,
  );

  site.write('later', 'n01\n');
  await pass(20);
  expect(await call('fleet.summary')).toMatchObject({ states: { live: 3 } });
});

test('read-only mode holds for all of them', async () => {
  const { reply } = await openAll(undefined, true);
  expect(await reply('reap.run', { requestId: 'r', selection: { kind: 'rogues' } })).toMatchObject({
    code: 'read-only',
  });
});

test.each([
  [{ service: 'http://head:7707' }, 'in the clear; to go through SSH, write "service: head"'],
  [{ service: 'http://127.0.0.1:7707/#token=abc' }, 'put it in a file'],
  [{ service: 'head', policy: 'policy.yaml' }, 'clusters.beta.policy: does not apply to this service'],
  [{ service: 'h[1-2]' }, 'expected one host'],
  [{ ...ALPHA, tokenFile: 'token' }, 'needs service'],
])('%j is refused in the site file', async (beta, message) => {
  await expect(openAll({ beta })).rejects.toThrow(message);
});
