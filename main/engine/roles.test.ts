import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { type Grant, type Identity, ROLES } from '../../shared/access';
import { routes } from '../../shared/contract';
import { as, openSite, person } from './testing/signed-in';
import { startSleeper } from './testing/fake-site';
import { finish, pass } from './testing/fake-time';

/** What each role may call beyond the one before it, besides a viewer's queries. All else is an admin's. */
const OF_OWNERS = /^(session\.get|own\.(get|past|end|askForTime))$/;
const OF_OPERATORS = new RegExp(
  `^(${[
    'reap.(run|await|lookUp)',
    'nodes.(drain|resume)',
    'rogues.(un)?snooze',
    'enforcement.(resetBreaker|cancelWarning|endReprieve|startMaintenance|endMaintenance)',
    'limits.(plan|set|lift|forgive|reconcile)',
    'timeRequests.answer',
    'fleet.reconnect',
    'epilog.run',
    'notices.(test|retry)',
  ].join('|')})$`,
);
const QUERIES_OF_ADMINS = /^(policy\.preview)$/;

function expectedRole(name: string): string {
  if (OF_OWNERS.test(name)) return 'owner';
  if (OF_OPERATORS.test(name)) return 'operator';
  return routes[name].effect === 'query' && !QUERIES_OF_ADMINS.test(name) ? 'viewer' : 'admin';
}

/** No route takes a number, so one that the gate lets through ends as bad input and does nothing. */
const NO_INPUT = 7;

describe.each([
  ['one cluster', false],
  ['all clusters', true],
])('every route, with %s open', (_, allClusters) => {
  test('lets through the roles that may call it, and no other', async () => {
    const { engine } = await openSite({ allClusters });
    const names = Object.keys(routes);
    const codeOf = async (name: string, identity: Identity) =>
      (await finish(engine.dispatch(name, NO_INPUT, identity))).code;
    for (const role of ROLES) {
      const expected = (name: string) =>
        ROLES.indexOf(role) >= ROLES.indexOf(expectedRole(name)) ? 'bad-input' : 'forbidden';
      const got = {};
      for (const name of names)
        got[name] = await codeOf(
          name,
          person('u2001', [
            { role, clusters: null },
            { role: 'owner', clusters: null },
          ]),
        );
      expect(got, role).toEqual(Object.fromEntries(names.map((name) => [name, expected(name)])));
    }
    for (const grants of [[], [{ role: 'admin', clusters: ['gamma'] }]] as Grant[][])
      for (const name of names) expect(await codeOf(name, person('u2001', grants)), name).toBe('forbidden');
  });
});

test('every route of a cluster goes by the role on that cluster', async () => {
  const { engine } = await openSite();
  const mixed = person('ada', [
    { role: 'admin', clusters: ['alpha'] },
    { role: 'viewer', clusters: ['beta'] },
  ]);
  for (const name of Object.keys(routes).filter(
    (each) => expectedRole(each) !== 'viewer' && !each.startsWith('session.'),
  ))
    expect(await finish(engine.dispatch(name, { cluster: 'beta' }, mixed)), name).toMatchObject({
      code: 'forbidden',
    });
});

test('a role for one cluster learns nothing of another, which shares its audit log', async () => {
  const { site, engine, ask } = await openSite();
  startSleeper(site.n01, 'u2001');
  startSleeper(site.twins[0], 'u2002');
  await pass(3);
  const admin = ask(as('admin'));
  await admin('reap.run', {
    cluster: 'beta',
    requestId: 'w',
    selection: { kind: 'rogues' },
    warnSeconds: 600,
  });
  const [{ processId }] = (await admin('enforcement.status', { cluster: 'beta' })).warnings;
  const identity = person('olga', [{ role: 'operator', clusters: ['alpha'] }]);
  const replies = [];
  for (const [name, input] of [
    ...['session.get', 'fleet.summary', 'rogues.inbox', 'enforcement.status', 'audit.query'].map((each) => [
      each,
      {},
    ]),
    ['processes.search', { query: 'sleep' }],
    ['audit.query', { simulated: false, text: 'sleep' }],
    ['rogues.inbox', { cluster: 'bet' }],
    ['reap.run', { cluster: 'alpha', requestId: 'w', selection: { kind: 'rogues' } }],
    ['reap.lookUp', { cluster: 'alpha', requestId: 'w' }],
    ['enforcement.cancelWarning', { requestId: 'w' }],
    ['enforcement.cancelWarning', { cluster: 'alpha', ids: [processId] }],
  ])
    replies.push(await finish(engine.dispatch(name, input, identity)));
  expect(JSON.stringify(replies)).toContain('u2001');
  expect(JSON.stringify(replies)).not.toMatch(/u2002|beta/);
  await expect(ask(identity)('audit.query', { cluster: 'beta' })).rejects.toThrow('forbidden');
  expect((await admin('enforcement.status')).warnings).toHaveLength(1);
});

test('nor does it see the notices of another that has the same policy', async () => {
  const { site, engine, ask } = await openSite();
  site.writePolicy({
    notify: {
      mail: { smtp: 'smtp://127.0.0.1:1', from: 'hpc@example.org', domain: 'example.org' },
      gather: '10m',
    },
  });
  await finish(engine.reloadPolicies());
  startSleeper(site.twins[0], 'u2002');
  await pass(3);
  await ask(as('admin'))('reap.run', { cluster: 'beta', requestId: 'r', selection: { kind: 'rogues' } });
  const noticesFor = async (clusters: string[] | null) =>
    (await ask(person('vera', [{ role: 'viewer', clusters }]))('notices.list')).rows;
  expect(await noticesFor(null)).toMatchObject([{ user: 'u2002' }]);
  expect(await noticesFor(['beta'])).toMatchObject([{ user: 'u2002' }]);
  expect(await noticesFor(['alpha'])).toEqual([]);
});

test('a reap of all clusters says where the role did not allow it, and the log has the refusal', async () => {
  const { site, ask } = await openSite();
  const [inAlpha, inBeta] = [startSleeper(site.n01, 'u2001'), startSleeper(site.twins[0], 'u2001')];
  await pass(3);
  const olga = ask(
    person('olga', [
      { role: 'operator', clusters: ['alpha'] },
      { role: 'viewer', clusters: null },
    ]),
  );
  const requestId = randomUUID();
  expect(await olga('reap.run', { requestId, selection: { kind: 'rogues' } })).toMatchObject({
    results: [{ cluster: 'alpha', outcome: 'gone' }],
    failures: ['beta: reap.run needs the role operator, and you are a viewer of beta'],
  });
  expect([site.n01.isAlive(inAlpha), site.twins[0].isAlive(inBeta)]).toEqual([false, true]);
  expect(await olga('reap.lookUp', { requestId })).not.toHaveProperty('failures');
  expect((await olga('audit.query', { cluster: 'beta', text: 'reap.run' })).entries).toMatchObject([
    {
      operator: 'olga',
      outcome: 'denied',
      detail: expect.stringContaining('the role viewer does not allow it'),
    },
  ]);
  expect((await olga('session.get')).access).toMatchObject({
    role: 'operator',
    roles: { alpha: 'operator', beta: 'viewer' },
  });
});

test("a cluster's question is seen and answered by its own admins alone", async () => {
  const { engine, ask } = await openSite();
  const { id: cluster } = (await ask(as('admin'))('session.get', { cluster: 'beta' })).cluster;
  const answer = engine['prompts'].ask({ kind: 'host-keys', keys: [], cluster });
  const adminOf = (name: string) =>
    ask(
      person('ada', [
        { role: 'admin', clusters: [name] },
        { role: 'operator', clusters: null },
      ]),
    );
  const [{ id }] = (await adminOf('beta')('session.get')).prompts;
  expect((await adminOf('alpha')('session.get')).prompts).toEqual([]);
  await expect(adminOf('alpha')('session.answer', { id, values: ['no'] })).rejects.toThrow('forbidden');
  await adminOf('beta')('session.answer', { id, values: ['yes'] });
  expect(await answer).toEqual(['yes']);
});

test("only an admin reads the policy's hooks", async () => {
  const { site, ask } = await openSite();
  const hooks = [{ command: 'page --key hunter2' }];
  site.write(
    'policy.yaml',
    stringify({ scheduler: 'none', exempt: { users: ['u2004'] }, enforcement: { hooks } }),
  );
  const { text } = await ask(as('operator'))('policy.get');
  expect(text).toContain('u2004');
  expect(text).not.toContain('hunter2');
  expect((await ask(as('admin'))('policy.get')).text).toContain('page --key');
});
