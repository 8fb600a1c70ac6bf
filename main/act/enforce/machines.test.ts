import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hostNamed } from '../../../shared/host';
import { enforcing, type FakeSite, startFakeSite, startSleeper } from '../../engine/testing/fake-site';
import { pass } from '../../engine/testing/fake-time';
import type { ShardedFleet } from '../../fleet/coordinator/sharded-fleet';

const linkOf = (site: FakeSite) => {
  symlinkSync(site.inventory, join(site.home, 'link'));
  return { targets: { kind: 'inventory', file: join(site.home, 'link') } } as const;
};

describe('maintenance holds however the node was spelled', () => {
  test.each<[string, (site: FakeSite) => object, string]>([
    ['a link to the inventory', linkOf, 'n01'],
    ['capitals', (site) => site.targets, 'N01'],
    ['a domain', (site) => site.hosts('n01.hpc.example'), 'n01'],
    ['an address', (site) => site.hosts('10.0.0.1', 'other_config'), '10.0.0.1'],
    ['another interface', (site) => site.hosts('n01-ib'), 'n01-ib'],
  ])('with %s', async (_, spelling, host) => {
    const site = startFakeSite();
    const [kept, taken] = [startSleeper(site.n01, 'u2001'), startSleeper(site.n02, 'u2001')];
    const request = spelling(site);
    await site.command(request, ({ call }) =>
      call('enforcement.startMaintenance', { hosts: [host], reason: 'disks' }),
    );
    site.writePolicy(enforcing());
    const service = await site.serve();
    await pass(8);
    expect([site.n01.isAlive(kept), site.n02.isAlive(taken)]).toEqual([true, false]);
    expect((await service.status()).maintenance).toMatchObject([{ host: 'n01', reason: 'disks' }]);

    await service.call('enforcement.endMaintenance', { hosts: ['n01'] });
    await pass(4);
    expect(site.n01.isAlive(kept)).toBe(false);
  });

  test('and with a forgotten -F, which reaches no node', async () => {
    const site = startFakeSite();
    startSleeper(site.n01, 'u2001');
    site.n01.reach = 'down';
    await site.command(site.hosts('n01'), ({ call }) =>
      call('enforcement.startMaintenance', { hosts: ['n01'], reason: 'disks' }),
    );
    site.n01.reach = 'up';
    site.writePolicy(enforcing());
    const service = await site.serve(site.hosts('n01', 'ours'));
    await pass(6);
    expect(site.n01.signals).toEqual([]);
    await service.call('enforcement.endMaintenance', { hosts: ['n01'] });
    expect((await service.status()).maintenance).toEqual([]);
  });

  test('and after the machine has restarted', async () => {
    const site = startFakeSite();
    await site.command(site.hosts('n01-ib'), ({ call }) =>
      call('enforcement.startMaintenance', { hosts: ['n01-ib'], reason: 'disks' }),
    );
    await pass(5);
    site.n01.restart();
    startSleeper(site.n01, 'u2001');
    site.writePolicy(enforcing());
    await site.serve();
    await pass(8);
    expect(site.n01.signals).toEqual([]);
  });

  test("and in the policy's list", async () => {
    const site = startFakeSite();
    for (const machine of [site.n01, site.n02]) startSleeper(machine, 'u2001');
    site.writePolicy(enforcing({}, { maintenance: 'n01,N02' }));
    const service = await site.serve(site.hosts('n01.hpc.example,n02'));
    await pass(8);
    expect([...site.n01.signals, ...site.n02.signals]).toEqual([]);
    expect((await service.call('rogues.trees', {})).rows.map(({ heldBack }) => heldBack?.kind)).toEqual([
      'maintenance',
      'maintenance',
    ]);
  });
});

test("a rule's hosts and --on match as every other host list does", async () => {
  const site = startFakeSite();
  const [ruled, picked] = [startSleeper(site.n01, 'u2001'), startSleeper(site.n02, 'u2001')];
  site.writePolicy(enforcing({ hosts: 'N01' }));
  const service = await site.serve(site.hosts('n01.hpc.example,n02'));
  await pass(8);
  expect([site.n01.isAlive(ruled), site.n02.isAlive(picked)]).toEqual([false, true]);
  await expect(service.reap({ selection: { kind: 'rogues', hosts: 'n03' } })).rejects.toThrow('not one of');
  await service.reap({ selection: { kind: 'rogues', hosts: 'N02.hpc.example' } });
  expect(site.n02.isAlive(picked)).toBe(false);
});

describe('one machine under two names', () => {
  test('is one node, which either name puts in maintenance', async () => {
    const site = startFakeSite();
    startSleeper(site.n01, 'u2001');
    const service = await site.serve(site.hosts('n01-ib,n01,n02'));
    expect(await service.call('fleet.nodes', {})).toMatchObject([
      { name: 'n01', aliases: ['n01-ib'] },
      { name: 'n02' },
    ]);
    expect((await service.call('rogues.inbox', {})).treeCount).toBe(1);
    await service.call('enforcement.startMaintenance', { hosts: ['n01-ib'], reason: 'disks' });
    await site.setPolicy(enforcing());
    await pass(6);
    site.n01.dropLinks();
    await pass(12);
    expect(site.n01.signals).toEqual([]);
    expect([...service.fleet.nodes.keys()]).toEqual(['n01', 'n02']);
  });

  test('is not made of two that share a boot id and a name, though both are protected', async () => {
    const site = startFakeSite();
    Object.assign(site.n02, { hostname: 'n01' });
    Object.assign(site.n02.kernel, { bootId: site.n01.kernel.bootId });
    startSleeper(site.n02, 'u2001');
    const service = await site.serve();
    expect([...service.fleet.nodes.keys()]).toEqual(['n01', 'n02']);
    await service.call('enforcement.startMaintenance', { hosts: ['n01'], reason: 'disks' });
    await site.setPolicy(enforcing());
    await pass(8);
    expect(site.n02.signals).toEqual([]);
  });
});

test('the same names behind another ssh_config are another cluster', async () => {
  const site = startFakeSite();
  const [ours, theirs] = [startSleeper(site.n01, 'u2001'), startSleeper(site.twins[0], 'u2001')];
  site.writePolicy({ ...enforcing(), exempt: { users: ['u2001'] } });
  const first = await site.serve(site.hosts('n[01-02]', 'ours'));
  await first.call('enforcement.startMaintenance', { hosts: ['n01'], reason: 'disks' });
  await first.call('rogues.snooze', { user: 'u2001', command: 'sleep', seconds: 600 });
  const second = await site.serve({
    ...site.hosts('n[01-02]', 'twin'),
    policyFile: site.writePolicy(enforcing(), 'twin.yaml'),
  });
  await pass(8);
  expect(second.cluster.id).not.toBe(first.cluster.id);
  expect(await second.status()).toMatchObject({ enforcer: true, maintenance: [] });
  expect(await second.call('rogues.snoozes', {})).toEqual([]);
  expect([site.n01.isAlive(ours), site.twins[0].isAlive(theirs)]).toEqual([true, false]);
});

describe('one enforcer', () => {
  test('acts on a machine that two services spell differently, and the other takes over', async () => {
    const site = startFakeSite();
    site.writePolicy(enforcing());
    const first = await site.serve(site.hosts('n01'));
    const second = await site.serve(site.hosts('10.0.0.[1-2]'));
    for (const machine of [site.n01, site.n02]) machine.start('u2001', 'stubborn', { ignoresTerm: true });
    await pass(10);
    const hostsOf = ({ events }: typeof first) =>
      events.flatMap((event) => (event.event === 'reaped' ? event.results.map(({ host }) => host) : []));
    expect([hostsOf(first), hostsOf(second)]).toEqual([['n01'], ['10.0.0.2']]);
    expect(second.notices).toContainEqual(expect.stringContaining('enforces the policy on 1 of 2 nodes'));

    await first.close();
    const later = startSleeper(site.n01, 'u2002');
    await pass(8);
    expect(site.n01.isAlive(later)).toBe(false);
  });

  test('is not a console without rules that merely came first', async () => {
    const site = startFakeSite();
    const viewer = await site.open(site.targets, { lifetime: 'standing' });
    site.writePolicy(enforcing());
    const service = await site.serve();
    const rogue = startSleeper(site.n01, 'u2001');
    await pass(8);
    expect(site.n01.isAlive(rogue)).toBe(false);
    expect([(await viewer.status()).enforcer, (await service.status()).enforcer]).toEqual([false, true]);
  });

  test('gives its state to a command, and is reset by it, under any spelling', async () => {
    const site = startFakeSite();
    const rogues = [site.n01, site.n02].map((machine) => startSleeper(machine, 'u2001'));
    site.writePolicy(enforcing({}, { breaker: { nodes: 1 } }));
    await site.serve();
    await pass(5);
    const other = { ...site.hosts('10.0.0.[1-2]'), policyFile: site.writePolicy({}, 'other.yaml') };
    for (const request of [site.targets, other]) {
      expect(await site.command(request, ({ status }) => status())).toMatchObject({
        mode: 'enforce',
        rules: [{ name: 'all' }],
        enforcer: false,
        service: { cluster: 'hosts', policyFile: site.policyFile },
        breaker: { cause: expect.stringContaining('2 nodes') },
      });
    }
    await site.command(other, ({ call }) => call('enforcement.resetBreaker', {}));
    await pass(6);
    expect(site.n01.isAlive(rogues[0]!)).toBe(false);
  });
});

describe('enforcement starts', () => {
  test('when a host that is still connecting leaves the inventory', async () => {
    const site = startFakeSite();
    site.n02.reach = 'silent';
    const rogue = startSleeper(site.n01, 'u2001');
    site.writePolicy(enforcing());
    const service = await site.serve(site.targets, { settles: false });
    await pass(5);
    (service.fleet as ShardedFleet).setHosts([hostNamed('n01')]);
    await pass(6);
    expect(site.n01.isAlive(rogue)).toBe(false);
  });

  test('without a host that never answers, and says meanwhile what it waits for', async () => {
    const site = startFakeSite();
    site.n02.reach = 'silent';
    const rogue = startSleeper(site.n01, 'u2001');
    site.writePolicy(enforcing());
    const service = await site.serve(site.targets, { settles: false });
    await pass(20);
    expect([(await service.status()).waitingFor, site.n01.isAlive(rogue)]).toEqual(['n02 to connect', true]);
    await pass(16);
    expect([(await service.status()).waitingFor, site.n01.isAlive(rogue)]).toEqual([null, false]);
  });
});
