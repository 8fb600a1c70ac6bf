import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import {
  enforcing,
  type FakeConsole,
  startFakeSite,
  startScript,
  startSleeper,
} from '../../engine/testing/fake-site';
import { finish, pass } from '../../engine/testing/fake-time';
import { AuditLog } from '../audit/audit-log';
import { EnforcementState } from './state';

const SNOOZE = { user: 'u2001', command: 'python prep.py', hosts: ['n01'], seconds: 3600 };
const byId = (...ids: string[]) => ({ selection: { kind: 'ids', ids } }) as const;
const namedBy = ({ events }: FakeConsole) =>
  events.flatMap((event) => (event.event === 'shadow' ? event.processes.map(({ pid }) => pid) : []));

describe('a snooze', () => {
  test('follows its tree to the next step, also if nobody watches then', async () => {
    const site = startFakeSite();
    const { shell, step } = startScript(site.n01, 'u2001');
    const other = startSleeper(site.n01, 'u2001');
    const first = await site.serve();
    await first.call('rogues.snooze', SNOOZE);
    await first.close();
    site.n01.kernel.end(step);
    site.n01.fork(shell, 'python train.py');

    site.writePolicy(enforcing());
    const second = await site.serve(site.hosts('10.0.0.1'));
    await pass(8);
    expect(site.n01.signals.map(({ process }) => process)).toEqual([other]);
    expect(await second.call('rogues.inbox', {})).toMatchObject({ treeCount: 0, snoozedTrees: 1 });
    expect((await second.reap()).results).toMatchObject([
      { detail: 'it is snoozed' },
      { detail: 'it is snoozed' },
    ]);
  });

  test('follows a step that outlives its script', async () => {
    const site = startFakeSite();
    const { shell, step } = startScript(site.n01, 'u2001');
    const service = await site.serve();
    await service.call('rogues.snooze', SNOOZE);
    site.n01.fork(shell, 'python train.py');
    for (const process of [step, shell]) site.n01.kernel.end(process);
    await site.setPolicy(enforcing());
    await pass(8);
    expect(site.n01.signals).toEqual([]);
  });

  test('covers the tree that was shown, though that has moved on', async () => {
    const site = startFakeSite();
    const { shell, step } = startScript(site.n01, 'u2001');
    const service = await site.serve();
    const [{ ids }] = (await service.call('rogues.trees', {})).rows;
    site.n01.kernel.end(step);
    site.n01.fork(shell, 'python train.py');
    await pass(3);
    await service.call('rogues.snooze', { ...SNOOZE, ids });
    expect((await service.call('rogues.inbox', {})).snoozedTrees).toBe(1);
  });

  test('ends when its time is up or it is removed, and the log has both acts', async () => {
    const site = startFakeSite();
    const [short, removed] = [startScript(site.n01, 'u2001'), startScript(site.n02, 'u2001')];
    const service = await site.serve();
    await service.call('rogues.snooze', { ...SNOOZE, seconds: 12 });
    const { id } = await service.call('rogues.snooze', {
      ...SNOOZE,
      hosts: ['N02'],
      note: "'); DROP TABLE snoozes; --",
    });
    await site.setPolicy(enforcing());
    await pass(6);
    await site.command(site.hosts('10.0.0.2'), ({ call }) => call('rogues.unsnooze', { id }));
    expect(site.n01.signals).toEqual([]);
    await pass(8);
    expect([site.n01.isAlive(short.step), site.n02.isAlive(removed.step)]).toEqual([false, false]);
    expect(await service.audit({ event: 'protection' })).toMatchObject([
      { action: 'snooze', user: 'u2001', args: 'python prep.py', host: 'n01' },
      { action: 'snooze', host: 'n02', detail: expect.stringContaining('DROP TABLE') },
      { action: 'end-snooze', host: 'n02' },
    ]);
  });

  test('yields to a reap by id, but not to a list that was picked in bulk', async () => {
    const site = startFakeSite();
    const { shell, step } = startScript(site.n01, 'u2001');
    const service = await site.serve();
    await service.call('rogues.snooze', SNOOZE);
    const ids = [service.idOf(site.n01, shell)];
    await service.reap({ selection: { kind: 'ids', ids, bulk: true } });
    expect(site.n01.signals).toEqual([]);
    await service.reap(byId(...ids));
    expect([shell, step].map((process) => site.n01.isAlive(process))).toEqual([false, false]);
  });

  test('stops the KILL of a reap that is under way', async () => {
    const site = startFakeSite();
    const [stubborn] = site.n01.start('u2001', 'python prep.py', { ignoresTerm: true });
    const service = await site.serve();
    const request = { requestId: 'slow', ...byId(service.idOf(site.n01, stubborn!)) };
    const reaping = service.engine.call('reap.run', request);
    await pass(2);
    await service.call('rogues.snooze', SNOOZE);
    expect(await finish(reaping)).toMatchObject({
      value: { results: [{ outcome: 'spared', detail: 'after TERM, it is snoozed' }] },
    });
  });
});

describe('at a deadline the latest protective act wins:', () => {
  test.each<[string, (other: FakeConsole, id: string) => Promise<unknown>]>([
    ['a snooze', ({ call }) => call('rogues.snooze', { user: 'u2001', command: 'sleep', seconds: 600 })],
    ['maintenance', ({ call }) => call('enforcement.startMaintenance', { hosts: ['n01'], reason: 'disks' })],
    ['a later warning with more time', ({ reap }, id) => reap({ ...byId(id), warnSeconds: 600 })],
    [
      'the cancellation of a second warning',
      async ({ reap, call }, id) => {
        await reap({ ...byId(id), requestId: 'second', warnSeconds: 5 });
        await call('enforcement.cancelWarning', { requestId: 'second' });
      },
    ],
  ])('%s, from another console', async (_, protect) => {
    const site = startFakeSite();
    const [kept, taken] = [startSleeper(site.n01, 'u2001'), startSleeper(site.n02, 'u2002')];
    const service = await site.serve();
    await service.reap({ warnSeconds: 12 });
    await site.command(site.hosts('n01-ib'), (other) => protect(other, other.idOf(site.n01, kept)));
    await pass(16);
    expect([site.n01.signals, site.n02.isAlive(taken)]).toEqual([[], false]);
  });

  test('but a warning by id goes before an earlier snooze and cancellation', async () => {
    const site = startFakeSite();
    const rogue = startSleeper(site.n01, 'u2001');
    const service = await site.serve();
    await service.reap({ requestId: 'first', warnSeconds: 600 });
    await service.call('enforcement.cancelWarning', { requestId: 'first' });
    await service.call('rogues.snooze', { user: 'u2001', command: 'sleep', seconds: 600 });
    await service.reap({ ...byId(service.idOf(site.n01, rogue)), warnSeconds: 3 });
    await pass(7);
    expect(site.n01.isAlive(rogue)).toBe(false);
  });
});

describe('a cancellation', () => {
  test('of one row spares that tree alone, shows for how long, and can be ended', async () => {
    const site = startFakeSite();
    const [kept, timed] = [startScript(site.n01, 'u2001'), startSleeper(site.n01, 'u2002')];
    const taken = startSleeper(site.n01, 'u2003');
    site.writePolicy(enforcing({ action: 'warn', deadline: '6s' }));
    const service = await site.serve();
    await pass(4);
    expect(new Set((await service.status()).warnings.map(({ requestId }) => requestId)).size).toBe(1);
    const keptId = service.idOf(site.n01, kept.step);
    await service.call('enforcement.cancelWarning', { ids: [keptId] });
    await service.call('enforcement.cancelWarning', { user: 'u2002', seconds: 12 });
    const until = Date.now() + 12_000;
    await pass(10);
    expect(site.n01.signals.map(({ process }) => process)).toEqual([taken]);
    expect((await service.status()).reprieves.toSorted((a, b) => a.pid - b.pid)).toMatchObject([
      { user: 'u2001', until: null },
      { user: 'u2002', until },
    ]);

    await service.call('enforcement.endReprieve', { ids: [keptId] });
    await pass(16);
    expect([kept.shell, timed].map((process) => site.n01.isAlive(process))).toEqual([false, false]);
    expect((await service.status()).reprieves).toEqual([]);
  });

  test('gets the same answer in shadow mode as in live mode', async () => {
    const site = startFakeSite();
    const [kept, taken] = [startSleeper(site.n01, 'u2001'), startSleeper(site.n01, 'u2002')];
    const service = await site.serve();
    await service.reap({ ...byId(service.idOf(site.n01, kept)), requestId: 'r', warnSeconds: 600 });
    await service.call('enforcement.cancelWarning', { requestId: 'r' });
    await site.setPolicy(enforcing({}, { mode: 'shadow' }));
    await pass(5);
    expect(namedBy(service)).toEqual([taken.pid]);
    expect(await service.call('rogues.heldBack', {})).toEqual({
      [service.idOf(site.n01, kept)]: {
        kind: 'reprieve',
        from: 'rules',
        why: expect.stringContaining('for as long as it runs'),
      },
    });
    await site.setPolicy(enforcing());
    await pass(5);
    expect(site.n01.signals.map(({ process }) => process)).toEqual([taken]);
  });

  test('by the first release, which only the audit log holds, still stands', async () => {
    const site = startFakeSite();
    const { pid, startTicks } = startSleeper(site.n01, 'u2001');
    const log = new AuditLog(site.home);
    const entry = {
      at: 1,
      cluster: 'hosts',
      requestId: 'old/n01',
      operator: 'admin',
      host: 'n01',
      pid,
      user: 'u2001',
    };
    const processId = `n01:${site.n01.kernel.bootId}:${pid}:${startTicks}`;
    log.append([
      {
        ...entry,
        processId,
        event: 'outcome',
        action: 'cancel-warning',
        outcome: 'spared',
        detail: 'the warning was cancelled',
      },
    ]);
    log.close();
    site.writePolicy(enforcing());
    const service = await site.serve();
    await pass(8);
    expect([site.n01.signals, (await service.status()).reprieves]).toMatchObject([
      [],
      [{ processId, operator: 'admin' }],
    ]);
  });
});

describe('a deadline', () => {
  test('is true although the link dropped as the owner was told', async () => {
    const site = startFakeSite();
    const rogue = startSleeper(site.n01, 'u2001');
    const service = await site.serve();
    site.n01.onCommand = (line) => line.startsWith('tell ') && site.n01.dropCollectors();
    await service.reap({ warnSeconds: 20 });
    await pass(15);
    expect([(await service.status()).warnings.length, site.n01.signals]).toEqual([1, []]);
    await pass(10);
    expect(site.n01.isAlive(rogue)).toBe(false);
  });

  test('that the first release stored as null goes by the wall clock', async () => {
    const site = startFakeSite();
    const rogue = startSleeper(site.n01, 'u2001');
    const service = await site.serve();
    await service.reap({ warnSeconds: 20 });
    const state = new EnforcementState(site.home, service.cluster.id);
    state.put(
      'warning',
      [...state.all('warning')].map(([key, warning]) => [key, { ...warning, dueUptime: null }]),
    );
    state.close();
    await pass(15);
    expect(site.n01.signals).toEqual([]);
    await pass(10);
    expect(site.n01.isAlive(rogue)).toBe(false);
  });

  test("is the running service's, when the command that set it has gone", async () => {
    const site = startFakeSite();
    const rogue = startSleeper(site.n01, 'u2001');
    const service = await site.serve();
    await site.command(site.hosts('10.0.0.1'), ({ reap }) => reap({ warnSeconds: 8 }));
    expect((await service.status()).warnings).toMatchObject([{ pid: rogue.pid }]);
    await pass(12);
    expect(site.n01.isAlive(rogue)).toBe(false);
  });
});

test('a paused process that is then exempted stays listed, and can be resumed in bulk', async () => {
  const site = startFakeSite();
  const rogue = startSleeper(site.n01, 'u2001');
  const service = await site.serve();
  await service.reap({ action: { kind: 'pause' } });
  await site.setPolicy({ exempt: { users: ['u2001'] } });
  await pass(15);
  expect((await service.status()).paused).toMatchObject([{ pid: rogue.pid, verdict: 'exempt' }]);
  await site.command(site.hosts('n01-ib'), ({ reap }) =>
    reap({ selection: { kind: 'rogues', user: 'u2001' }, action: { kind: 'resume' } }),
  );
  expect([rogue.stopped, (await service.status()).paused]).toEqual([false, []]);
});

test("an exempt command's child is kept out of bulk and automatic reaping, and goes by its id", async () => {
  const site = startFakeSite();
  const [, gzip] = site.n01.start('u2001', '/usr/bin/tar czf x', { children: [{ command: 'gzip' }] });
  site.writePolicy({ ...enforcing(), exempt: { commands: ['/usr/bin/tar'] } });
  const service = await site.serve();
  await pass(6);
  await service.reap();
  expect(site.n01.signals).toEqual([]);
  expect((await service.call('rogues.trees', {})).rows).toMatchObject([
    { heldBack: { kind: 'caution', from: 'bulk' } },
  ]);
  await service.reap(byId(service.idOf(site.n01, gzip!)));
  expect(site.n01.isAlive(gzip!)).toBe(false);
});

test('no rule acts on a node that a mistyped maintenance entry was meant for', async () => {
  const site = startFakeSite();
  startSleeper(site.n01, 'u2001');
  site.writePolicy(enforcing({}, { maintenance: 'n1' }));
  const service = await site.serve();
  await pass(8);
  expect(site.n01.signals).toEqual([]);
  expect(Object.values(await service.call('rogues.heldBack', {}))).toMatchObject([
    { kind: 'policy-mistake' },
  ]);
});

test('nothing is reaped while the snoozes cannot be read', async () => {
  const site = startFakeSite();
  startSleeper(site.n01, 'u2001');
  site.write('snoozes.db', 'This is no database, though it is long enough to be taken for one.');
  site.writePolicy(enforcing());
  const service = await site.serve();
  await pass(6);
  await expect(service.reap()).rejects.toThrow('snoozes.db');
  expect([site.n01.signals, service.notices]).toEqual([
    [],
    expect.arrayContaining([expect.stringContaining('snoozes.db')]),
  ]);
});

test("a real cluster's audit log leaves out the demo's entries", async () => {
  const site = startFakeSite();
  cpSync(
    join(import.meta.dirname, '../../engine/fixtures/data-folder-1/audit.db'),
    join(site.home, 'audit.db'),
  );
  startSleeper(site.n01, 'u2001');
  const service = await site.serve();
  await service.reap();
  const clustersOf = async (query: object) =>
    new Set((await service.audit(query)).map(({ cluster }) => cluster));
  expect([await clustersOf({}), await clustersOf({ simulated: true })]).toEqual([
    new Set(['hosts']),
    new Set(['Demo (simulated)']),
  ]);
});

test('the log names the person behind sudo', async () => {
  vi.stubEnv('SUDO_USER', 'u2005');
  const site = startFakeSite();
  const service = await site.serve().finally(() => vi.unstubAllEnvs());
  await service.call('rogues.snooze', SNOOZE);
  expect(await service.audit()).toMatchObject([{ operator: expect.stringMatching(/^u2005/) }]);
});

test('the engine closes at once while a reap waits on a hung scheduler', async () => {
  const site = startFakeSite();
  startSleeper(site.n01, 'u2001');
  const service = await site.serve();
  vi.spyOn(service.fleet.schedulers, 'askNow').mockReturnValue(new Promise(() => {}));
  const reaping = service.engine.call('reap.run', { requestId: 'hung', selection: { kind: 'rogues' } });
  await pass(2);
  const closedAt = Date.now();
  await service.close();
  expect(Date.now() - closedAt).toBeLessThan(1000);
  expect(await reaping).toMatchObject({
    value: { results: [{ detail: 'nothing was sent: Rackwarden was closed' }] },
  });
});
