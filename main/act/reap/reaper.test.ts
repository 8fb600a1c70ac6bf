import { expect, onTestFinished, test, vi } from 'vitest';
import { startFakeSite, startScript, startSleeper } from '../../engine/testing/fake-site';
import { pass } from '../../engine/testing/fake-time';
import { AuditWriteThread } from '../audit/audit-writes';

const byId = (id: string, override = false) => ({ selection: { kind: 'ids', ids: [id], override } }) as const;

test('KILL follows TERM only after the grace period, and each intent is logged first', async () => {
  const site = startFakeSite();
  site.n01.start('u2001', 'sleep 1000', { ignoresTerm: true });
  const service = await site.serve();
  const { results } = await service.reap({ action: { kind: 'terminate', graceSeconds: 5 } });
  expect(results).toMatchObject([{ outcome: 'gone', detail: 'after KILL' }]);
  const [term, kill] = site.n01.signals;
  expect([term!.name, kill!.name]).toEqual(['TERM', 'KILL']);
  expect(kill!.at - term!.at).toBeGreaterThanOrEqual(5000);
  const story = (await service.audit()).map(({ event, action }) => `${event} ${action}`);
  expect(story).toEqual(['intent TERM', 'intent KILL', 'outcome terminate']);
});

test('a plan of a root names its descendants, and sends nothing', async () => {
  const site = startFakeSite();
  const { shell, step } = startScript(site.n01, 'u2001');
  const service = await site.serve();
  const { targets } = await service.call('reap.plan', byId(service.idOf(site.n01, shell)));
  expect(targets).toMatchObject([
    { pid: shell.pid, descendant: false },
    { pid: step.pid, descendant: true },
  ]);
  expect(site.n01.signals).toEqual([]);
});

test('a process that is no rogue is spared by its verdict, and goes only by an override', async () => {
  const site = startFakeSite();
  site.writePolicy({ exempt: { users: ['u2001'] } });
  const sleeper = startSleeper(site.n01, 'u2001');
  const service = await site.serve();
  const id = service.idOf(site.n01, sleeper);
  expect((await service.reap(byId(id))).results).toMatchObject([{ outcome: 'spared', user: 'u2001' }]);
  expect((await service.reap(byId(id, true))).results).toMatchObject([{ outcome: 'gone' }]);
});

test('a warning by an override stands until its deadline, though its process is no rogue', async () => {
  const site = startFakeSite();
  site.writePolicy({ exempt: { users: ['u2001'] } });
  const sleeper = startSleeper(site.n01, 'u2001');
  const service = await site.serve();
  await service.reap({ ...byId(service.idOf(site.n01, sleeper), true), warnSeconds: 10 });
  await pass(8);
  expect([(await service.status()).warnings.length, site.n01.isAlive(sleeper)]).toEqual([1, true]);
  await pass(6);
  expect(site.n01.isAlive(sleeper)).toBe(false);
});

test("an id from before a node's restart signals nothing", async () => {
  const site = startFakeSite();
  const sleeper = startSleeper(site.n01, 'u2001');
  const service = await site.serve();
  const id = service.idOf(site.n01, sleeper);
  site.n01.restart();
  await pass(5);
  expect((await service.reap(byId(id))).results).toMatchObject([
    { outcome: 'already-gone', detail: 'the node has restarted' },
  ]);
  expect(site.n01.signals).toEqual([]);
});

test('a snooze that is made while the intent is being written stops the signal', async () => {
  const site = startFakeSite();
  startSleeper(site.n01, 'u2001');
  const service = await site.serve();
  const { user, command, top } = (await service.call('rogues.inbox', {})).rows[0]!;
  const slowDisk = vi
    .spyOn(AuditWriteThread.prototype, 'append')
    .mockImplementation(async function (entries) {
      if (entries[0]?.event !== 'intent') return;
      slowDisk.mockRestore();
      await service.engine.call('rogues.snooze', { user, command, ids: top.ids, seconds: 60 });
      await this.append(entries);
    });
  onTestFinished(() => slowDisk.mockRestore());
  expect((await service.reap()).results).toMatchObject([{ outcome: 'spared' }]);
  expect((await service.audit()).map(({ event }) => event)).toEqual(['protection', 'intent', 'outcome']);
  expect(site.n01.signals).toEqual([]);
});

test.each([
  ['comes of age while the request is being written', false],
  ['has just come of age, and awaits its verdict', true],
])("a rogue's orphan goes with it if it %s", async (_when, isOfAge) => {
  const site = startFakeSite();
  site.writePolicy({ minAge: '10s' });
  const rogue = startSleeper(site.n01, 'u2001');
  const service = await site.serve();
  const orphan = Object.assign(site.n01.fork(rogue, 'sleep 77'), { ppid: 1 });
  const stranger = site.n01.start('u2001', 'sleep 78', {}, 0)[0]!;
  await pass(3);
  if (isOfAge) {
    const node = [...service.fleet.nodes.values()][0]!;
    for (let steps = 0; steps < 200 && node.summary().undecided === 0; steps++) await pass(0.1);
    expect(node.summary()).toMatchObject({ undecided: 2, counts: { rogue: 1 } });
  }

  const slowDisk = vi.spyOn(AuditWriteThread.prototype, 'begin').mockImplementation(async function (request) {
    slowDisk.mockRestore();
    await new Promise((resolve) => setTimeout(resolve, 15_000));
    await this.begin(request);
  });
  onTestFinished(() => slowDisk.mockRestore());
  await service.reap();
  expect([rogue, orphan, stranger].map((each) => site.n01.isAlive(each))).toEqual([false, false, true]);
});
