import { expect, test } from 'vitest';
import { startScript, startSleeper } from '../testing/fake-site';
import { pass } from '../testing/fake-time';
import { as, openSite, person } from '../testing/signed-in';

async function openAsOwner(allClusters = false) {
  const opened = await openSite({ allClusters });
  return { ...opened, owner: opened.ask(as('owner', 'u2001')), operator: opened.ask(as('operator', 'olga')) };
}

const WARN_ALL = { requestId: 'w', selection: { kind: 'rogues' }, warnSeconds: 60 };

test("an owner's replies are the same whatever other users run, and whatever is done to that", async () => {
  const { site, owner, operator } = await openAsOwner();
  startSleeper(site.n01, 'u2001');
  await pass(3);
  const seen = async () =>
    JSON.stringify(
      [await owner('session.get'), await owner('own.get'), (await owner('own.past')).actions],
      (key, value) => (key === 'ageSeconds' ? 0 : value),
    );
  const before = await seen();
  expect(before).toContain('sleep 1000');
  expect(before).not.toContain(site.home);

  startSleeper(site.n01, 'u2002');
  startSleeper(site.n02, 'u2003');
  await pass(3);
  await operator('reap.run', { ...WARN_ALL, selection: { kind: 'rogues', user: 'u2002' }, warnSeconds: 600 });
  await operator('reap.run', { requestId: 'r', selection: { kind: 'rogues', user: 'u2003' } });
  await pass(30);
  expect(await seen()).toBe(before);
  expect(JSON.stringify(await owner('own.past'))).not.toMatch(/u200[23]|n02/);
});

test.each(['U2001', 'u200*', '2001', 'u2001" user:"u2001'])(
  'whoever signs in as %s is not u2001',
  async (name) => {
    const { site, ask } = await openAsOwner();
    startSleeper(site.n01, 'u2001');
    await pass(3);
    expect(await ask(as('owner', name))('own.get')).toMatchObject({
      rogues: [],
      processes: [],
      processCount: 0,
    });
  },
);

test("an owner ends their own tree, but not another's, not even below their own", async () => {
  const { site, owner, operator } = await openAsOwner();
  const { shell, step } = startScript(site.n01, 'u2001');
  const other = Object.assign(startSleeper(site.n01, 'u2002'), { ppid: shell.pid });
  await pass(3);
  const [{ id }] = (await operator('rogues.trees', { query: 'user:u2002' })).rows;
  const refusalFor = (given: string) => owner('own.end', { id: given }).catch(String);
  expect(await refusalFor(id)).toContain('no rogue process of yours');
  expect(await refusalFor(id)).toBe(await refusalFor('n09:boot:1:1'));

  const [own] = (await owner('own.get')).rogues;
  expect(await owner('own.end', { id: own.id })).toEqual({ ended: 2, left: 0 });
  expect([shell, step, other].map((each) => site.n01.isAlive(each))).toEqual([false, false, true]);
  expect((await owner('own.past')).actions).toMatchObject([{ by: 'you', outcome: 'gone' }, { by: 'you' }]);
  expect((await operator('audit.query', { outcome: 'gone' })).entries[0].operator).toBe('u2001');
});

test('asking holds no deadline back; a grant is a snooze, which does', async () => {
  const { site, owner, operator } = await openAsOwner();
  const [granted, unanswered] = [startSleeper(site.n01, 'u2001'), startSleeper(site.n02, 'u2001')];
  await pass(3);
  await operator('reap.run', WARN_ALL);
  const { rogues, warnings } = await owner('own.get');
  expect(warnings).toHaveLength(2);
  for (const { id } of [rogues[0], ...rogues])
    await owner('own.askForTime', { id, seconds: 7200, reason: 'thesis' });
  const waiting = await operator('timeRequests.list');
  expect(waiting).toMatchObject([{ host: 'n01', deadline: rogues[0].deadline }, { host: 'n02' }]);

  await operator('timeRequests.answer', { id: waiting[0].id, grant: true, seconds: 3600 });
  await expect(operator('timeRequests.answer', { id: waiting[0].id, grant: false })).rejects.toThrow(
    'waits no more',
  );
  await pass(90);
  expect([site.n01.isAlive(granted), site.n02.isAlive(unanswered)]).toEqual([true, false]);
  const [snooze] = await operator('rogues.snoozes');
  expect(snooze).toMatchObject({ operator: 'olga', hosts: ['n01'], note: 'u2001 asked: thesis' });
  expect((await owner('own.get')).rogues).toMatchObject([{ deadline: null, snoozedUntil: snooze.until }]);
  expect(await operator('timeRequests.list')).toEqual([]);
});

test('one request covers a command on all of its nodes, and nothing else', async () => {
  const { site, owner, operator } = await openAsOwner();
  for (const machine of [site.n01, site.n02]) startSleeper(machine, 'u2001');
  startScript(site.n02, 'u2001');
  await pass(3);
  const [{ id, hostCount }] = (await owner('own.get')).rogues;
  expect(hostCount).toBe(2);
  await owner('own.askForTime', { id, seconds: 600, reason: 'one run', everywhere: true });
  await operator('timeRequests.answer', { id: (await operator('timeRequests.list'))[0].id, grant: true });
  const snoozed = (await owner('own.get')).rogues.filter(({ snoozedUntil }) => snoozedUntil !== null);
  expect(snoozed).toMatchObject(['n01', 'n02'].map((host) => ({ host, args: 'sleep 1000' })));
});

test('over several clusters, an owner has those that are open to owners, and learns of a refusal', async () => {
  const { site, engine, ask, operator } = await openAsOwner(true);
  const events = [];
  engine.events.on('event', (event) => event.event === 'time-request' && events.push(event));
  startSleeper(site.n01, 'u2001');
  startSleeper(site.twins[0], 'u2001');
  await pass(3);
  const owner = ask(person('u2001', [{ role: 'owner', clusters: ['beta'] }]));
  const { rogues } = await owner('own.get');
  expect(rogues).toMatchObject([{ cluster: 'beta' }]);
  await owner('own.askForTime', { id: rogues[0].id, seconds: 60, reason: 'please' });
  const [{ id, cluster }] = await operator('timeRequests.list');
  expect(events).toMatchObject([{ id, cluster: 'beta', user: 'u2001', hosts: ['n01'] }]);
  await operator('timeRequests.answer', { id, cluster, grant: false, note: 'use sbatch' });
  expect((await owner('own.get')).rogues[0].request.answer).toEqual({ until: null, note: 'use sbatch' });
  expect(await operator('rogues.snoozes')).toEqual([]);
  await expect(ask(as('viewer', 'u2001'))('own.end', { cluster, id: rogues[0].id })).rejects.toThrow(
    'forbidden',
  );
});
