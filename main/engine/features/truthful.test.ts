import { expect, test } from 'vitest';
import { startFakeSite, startSleeper } from '../testing/fake-site';
import { finish, pass } from '../testing/fake-time';

test('a reply says how much of what it is about was in sight', async () => {
  const site = startFakeSite();
  const { engine } = await site.serve();
  const coverageOf = async (name, input) => (await finish(engine.call(name, input))).coverage;
  expect(await coverageOf('processes.search', {})).toEqual({
    at: expect.closeTo(Date.now(), -4),
    known: 'all',
    asOf: null,
    gaps: [],
  });
  site.n02.reach = 'down';
  site.n02.restart();
  await pass(15);
  expect(await coverageOf('processes.search', {})).toMatchObject({
    known: 'part',
    gaps: ['1 of 2 nodes in sight, 1 offline'],
  });
  expect(await coverageOf('processes.users', { host: 'n02' })).toMatchObject({
    known: 'none',
    gaps: ['n02 is offline'],
  });
  expect(await coverageOf('fleet.node', { name: 'n01' })).toMatchObject({ known: 'all' });
});

test('time in which the scheduler gave no answer is not counted as watched, nor as free of rogues', async () => {
  const site = startFakeSite();
  startSleeper(site.n01, 'u2001');
  site.writePolicy({ scheduler: 'slurm' });
  const { call } = await site.serve(site.targets, { settles: false });
  await pass(90);
  expect(await call('history.node', { host: 'n01', at: Date.now() - 30_000 })).toMatchObject({
    rogues: [],
    uncertain: true,
  });
  expect(await call('dashboard.figures', {})).toMatchObject({ liveNodes: 2, rogues: null });
  const { watchedSeconds, unjudgedSeconds } = await call('history.waste', { rangeMs: 3_600_000 });
  expect([watchedSeconds, unjudgedSeconds > 60]).toEqual([0, true]);
});

test('a past rogue is found by any of its words, and is there at the moment that it was first seen', async () => {
  const site = startFakeSite();
  startSleeper(site.n01, 'u2001');
  startSleeper(site.n02, 'u2002');
  const first = await site.serve();
  await pass(30);
  await first.close();
  await pass(300);
  const { call } = await site.serve();
  await pass(30);
  const { total, rows } = await call('history.rogues', { rangeMs: 3_600_000, text: 'SLEEP u2002' });
  expect(total).toBe(1);
  expect(await call('history.node', { host: 'n02', at: rows[0]!.firstSeenAt })).toMatchObject({
    rogues: [{ user: 'u2002' }],
  });
});

test('the doctor, asked again after a node is mended, gives the new result', async () => {
  const site = startFakeSite();
  site.n02.reach = 'down';
  const { call } = await site.serve();
  await pass(100);
  const failing = async () =>
    (await call('doctor.run', {})).findings.filter(
      ({ check, status }) => check === 'connection' && status === 'failed',
    );
  expect(await failing()).toMatchObject([{ hosts: 'n02' }]);
  site.n02.reach = 'up';
  await call('fleet.reconnect', {});
  expect(await failing()).toEqual([]);
});

test('a request can be looked up, and the log finds it by PID, reason and words, through to its deadline', async () => {
  const site = startFakeSite();
  const { pid } = startSleeper(site.n01, 'u2001');
  const { call, reap, audit } = await site.serve();
  expect(await call('reap.lookUp', { requestId: 'mine' })).toBeNull();
  expect((await call('processes.search', { query: 'U2001' })).rows).toMatchObject([{ pid }]);
  const { results } = await reap({ requestId: 'mine', warnSeconds: 5 });
  expect(await call('reap.lookUp', { requestId: 'mine' })).toMatchObject({ results });
  await pass(15);
  const story = async (query) => (await audit(query)).map(({ event, outcome }) => outcome ?? event);
  for (const wholeRequest of ['mine', 'mine/n01'])
    expect(await story({ wholeRequest })).toEqual(['intent', 'warned', 'intent', 'gone']);
  expect(await story({ wholeRequest: 'min' })).toEqual([]);
  expect(await story({ text: `${pid} mine NO-ALLOCATION gone` })).toEqual(['gone']);
});

test('a value out of bounds is refused in plain words', async () => {
  const { call } = await startFakeSite().serve();
  await expect(call('history.configure', { retentionDays: 5000 })).rejects.toThrow(
    'retentionDays: must be at most 3,660; maxBytes: is missing',
  );
});
