import { describe, expect, test } from 'vitest';
import { enforcing, startFakeSite, startScript, startSleeper } from '../../engine/testing/fake-site';
import { fakeThreads } from '../../engine/testing/fake-threads';
import { finish, pass } from '../../engine/testing/fake-time';

/** n01 is in the first shard, and n02 in the second. */
function shardedSite() {
  const site = startFakeSite();
  const threads = (site.threads = fakeThreads(2));
  return { site, threads: threads.started };
}

const statesOf = ({ fleet }) => [...fleet.nodes.values()].map(({ state }) => state);

test('searches, users and reaps span the shards', async () => {
  const { site, threads } = shardedSite();
  const sleepers = [startSleeper(site.n02, 'u2001'), startSleeper(site.n01, 'u2001')];
  const service = await site.serve();
  expect(threads).toHaveLength(2);
  const found = await service.call('processes.search', {
    query: 'sleep 1000',
    sort: 'host',
    descending: false,
  });
  expect(found).toMatchObject({ total: 2, hostCount: 2, rows: [{ host: 'n01' }, { host: 'n02' }] });
  expect((await service.call('processes.users', {}))[0]).toMatchObject({
    user: 'u2001',
    hostCount: 2,
    counts: { rogue: 2 },
  });
  expect((await service.reap()).results.map(({ outcome }) => outcome)).toEqual(['gone', 'gone']);
  expect([site.n02.isAlive(sleepers[0]!), site.n01.isAlive(sleepers[1]!)]).toEqual([false, false]);
});

test('the coordinator holds the rogues with their ancestors and descendants, and all else only while it reaps', async () => {
  const { site } = shardedSite();
  const { shell, step } = startScript(site.n01, 'u2001');
  site.writePolicy({ exempt: { users: ['u2002'] } });
  startSleeper(site.n01, 'u2002');
  const { fleet } = await site.serve();
  const [n01, n02] = [...fleet.nodes.values()];
  const pids = () => [...n01!.snapshot!.processes.keys()];
  expect([pids(), n02!.snapshot!.processes.size]).toEqual([[1, shell.pid, step.pid], 0]);
  expect(await finish(n01!.withAllProcesses(pids))).toHaveLength(site.n01.kernel.processes.size);
  await pass(0.1);
  expect(pids()).toHaveLength(3);
});

test("a pattern of the policy's reaches the shards", async () => {
  const { site } = shardedSite();
  startSleeper(site.n02, 'u2001');
  const service = await site.serve();
  await site.setPolicy({ exempt: { commands: ['/^sleep [0-9]+$/'] } });
  await pass(1);
  expect((await service.call('processes.search', { query: 'user:u2001' })).rows).toMatchObject([
    { verdict: 'exempt' },
  ]);
});

describe('a shard that crashes', () => {
  test('leaves its nodes stale and unreapable, and is restarted with no news of its rogues', async () => {
    const { site, threads } = shardedSite();
    const sleeper = startSleeper(site.n02, 'u2001');
    const service = await site.serve();
    service.events.length = 0;
    threads[1]!.crash();
    await pass(0.1);
    expect(statesOf(service)).toEqual(['live', 'stale']);
    expect((await service.call('rogues.trees', {})).rows).toMatchObject([{ host: 'n02', stale: true }]);
    expect((await service.reap()).results).toMatchObject([{ outcome: 'denied' }]);
    await expect(
      service.call('policy.preview', { edit: { kind: 'exempt-user', user: 'u2001' } }),
    ).rejects.toThrow('try again');

    await pass(4);
    expect([statesOf(service), threads.length]).toEqual([['live', 'live'], 3]);
    expect(service.events.map(({ event }) => event)).toEqual(['node', 'reaped', 'node']);
    expect(service.notices).toEqual(['A thread that watches nodes was restarted: it crashed']);
    expect((await service.reap()).results).toMatchObject([{ pid: sleeper.pid, outcome: 'gone' }]);
  });

  test('as a signal goes out does not have it sent again', async () => {
    const { site, threads } = shardedSite();
    site.n02.start('u2001', 'sleep 1000', { ignoresTerm: true });
    const service = await site.serve();
    site.n02.onCommand = (line) => line.startsWith('signal TERM') && threads[1]!.crash();
    const { results } = await service.reap({ requestId: 'once' });
    expect(results).toMatchObject([{ outcome: 'unconfirmed' }]);
    await pass(10);
    expect(await service.reap({ requestId: 'once' })).toMatchObject({ repeated: true });
    expect(site.n02.signals.map(({ name }) => name)).toEqual(['TERM']);
  });

  test('ends no protection, although its process is no rogue for a while', async () => {
    const { site, threads } = shardedSite();
    const { shell } = startScript(site.n02, 'u2001');
    const service = await site.serve();
    await service.reap({ requestId: 'warned', warnSeconds: 60 });
    await service.call('enforcement.cancelWarning', { requestId: 'warned' });
    await site.setPolicy({ exempt: { users: ['u2001'] } });
    await pass(3);
    threads[1]!.crash();
    await pass(5);
    await site.setPolicy(enforcing());
    await pass(10);
    expect([site.n02.signals, site.n02.isAlive(shell)]).toEqual([[], true]);
    expect((await service.status()).reprieves).toHaveLength(2);
  });

  test('again and again is restarted ever more slowly', async () => {
    const { site, threads } = shardedSite();
    await site.serve();
    for (let seconds = 0; seconds < 20; seconds += 0.1) {
      threads.at(-1)!.crash();
      await pass(0.1);
    }
    // After 0.5, 1, 2, 4 and 8 s.
    expect(threads).toHaveLength(2 + 5);
  });
});

describe('a shard that hangs', () => {
  test('holds up no reply for long, shows its nodes as stale, and may go on', async () => {
    const { site, threads } = shardedSite();
    for (const machine of [site.n01, site.n02]) startSleeper(machine, 'u2001');
    const service = await site.serve();
    threads[1]!.hang();
    const askedAt = Date.now();
    expect((await service.call('processes.search', { query: 'user:u2001' })).rows).toMatchObject([
      { host: 'n01' },
    ]);
    expect(Date.now() - askedAt).toBeLessThan(5200);
    expect(statesOf(service)).toEqual(['live', 'stale']);
    expect((await service.reap()).results.map(({ host, outcome }) => `${host} ${outcome}`)).toEqual([
      'n01 gone',
      'n02 denied',
    ]);

    threads[1]!.resume();
    await pass(2);
    expect([statesOf(service), threads.length, site.n02.signals]).toEqual([['live', 'live'], 2, []]);
  });

  test('for half a minute is replaced', async () => {
    const { site, threads } = shardedSite();
    const service = await site.serve();
    threads[0]!.hang();
    await pass(34);
    expect([statesOf(service), threads.length]).toEqual([['live', 'live'], 3]);
    expect(service.notices).toEqual([expect.stringContaining('did not answer for 30 s')]);
  });

  test('does not keep the engine from closing', async () => {
    const { site, threads } = shardedSite();
    const service = await site.serve();
    threads[0]!.hang();
    const closingAt = Date.now();
    await service.close();
    expect(Date.now() - closingAt).toBeLessThan(10_000);
  });
});

test('two names of one machine are one node, also from two shards', async () => {
  const { site } = shardedSite();
  const service = await site.serve(site.hosts('n01-ib n01'));
  expect(await service.call('fleet.nodes', {})).toMatchObject([{ name: 'n01', aliases: ['n01-ib'] }]);
});

test('a node that is down is tried ever less often, and at once on request', async () => {
  const site = startFakeSite();
  site.n02.reach = 'down';
  const service = await site.serve();
  let tries = 0;
  service.fleet.events.on('state', ({ host }) => (tries += Number(host.name === 'n02')));
  await pass(60);
  expect(tries).toBeGreaterThan(3);
  expect(tries).toBeLessThan(10);
  site.n02.reach = 'up';
  await service.call('fleet.reconnect', {});
  await pass(0.5);
  expect(statesOf(service)).toEqual(['live', 'live']);
});
