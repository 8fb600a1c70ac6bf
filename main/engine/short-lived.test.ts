import { expect, test } from 'vitest';
import { enforcing, startFakeSite } from './testing/fake-site';
import { pass } from './testing/fake-time';

const ORPHANS = { uid: 0, cores: 1, worksIn: 'orphans' } as const;

test('short-lived processes turn rogue after minAge, and no rule or reap signals anything for them', async () => {
  const site = startFakeSite();
  site.writePolicy({ minAge: '20s', ...enforcing() });
  const service = await site.serve();
  site.n01.start('u2001', 'sshd: u2001 [priv]', ORPHANS, 0);
  const inbox = async () => (await service.call('rogues.inbox', {})).rows;
  await pass(15);
  expect(await inbox()).toEqual([]);
  await pass(15);
  expect(await inbox()).toMatchObject([
    { user: 'u2001', command: 'short-lived processes', holdings: { cpuPercent: expect.closeTo(93, -1.3) } },
  ]);
  const { ids } = (await inbox())[0]!.top;
  const { results } = await service.reap({ selection: { kind: 'ids', ids, override: true } });
  expect(results).toMatchObject([
    { outcome: 'spared', detail: expect.stringContaining('nothing to signal') },
  ]);
  expect(site.n01.signals).toEqual([]);
});

test('one look does not call them all clear, unless their owner may work there', async () => {
  const site = startFakeSite();
  site.n01.start('u2001', 'sshd: u2001 [priv]', ORPHANS);
  const undecided = () =>
    site.command(
      { ...site.targets, policyFile: site.policyFile },
      async ({ call }) => (await call('fleet.summary', {})).undecided,
    );
  expect(await undecided()).toBe(1);
  site.writePolicy({ reservations: [{ user: 'u2001' }] });
  expect(await undecided()).toBe(0);
});

test("an exempt program's finished children are its owner's, unless the entry covers them", async () => {
  const site = startFakeSite();
  const exempting = (children?: boolean) => ({ exempt: { commands: [{ command: 'backup', children }] } });
  site.writePolicy(exempting());
  site.n01.start('u2001', 'backup', { cores: 1, worksIn: 'children' });
  const service = await site.serve();
  const use = async () => (await service.call('dashboard.users', {})).find(({ user }) => user === 'u2001')!;
  await pass(15);
  expect(await use()).toMatchObject({
    counts: { rogue: 1 },
    holdings: { cpuPercent: expect.closeTo(93, -1.3) },
  });
  await site.setPolicy(exempting(true));
  await pass(15);
  expect(await use()).toMatchObject({
    counts: { rogue: 0 },
    holdings: { cpuPercent: expect.closeTo(93, -1.3) },
  });
});

test('those that stopped while their owner could work there never turn rogue', async () => {
  const site = startFakeSite();
  site.writePolicy({ minAge: '20s', reservations: [{ user: 'u2001' }] });
  const [session] = site.n01.start('u2001', 'sshd: u2001 [priv]', ORPHANS);
  const service = await site.serve();
  await pass(40);
  site.n01.kernel.end(session!);
  await pass(3);
  await site.setPolicy({ minAge: '20s' });
  const shown = async () => (await service.call('processes.search', { query: 'user:u2001' })).rows;
  await pass(3);
  expect(await shown()).toMatchObject([
    { args: 'short-lived processes', verdict: 'unknown', reason: 'too-young' },
  ]);
  await pass(40);
  expect(await shown()).toEqual([]);
  expect(service.events.filter(({ event }) => event === 'rogue')).toEqual([]);
});
