import { expect, test } from 'vitest';
import { enforcing, startFakeSite, startSleeper } from '../testing/fake-site';
import { pass } from '../testing/fake-time';

test('an entry is listed with who added it and what it matches, and its removal is previewed and audited', async () => {
  const site = startFakeSite();
  for (const machine of [site.n01, site.n02]) startSleeper(machine, 'u2001');
  const { call, audit } = await site.serve();
  await call('policy.apply', { edit: { kind: 'reserve', user: 'u2001', hosts: ['n[02-03]'], until: null } });
  await call('policy.apply', { edit: { kind: 'exempt-command', command: 'tar', children: true } });
  await call('policy.apply', { edit: { kind: 'login-nodes', hosts: ['n07'], login: true } });
  await pass(2);
  const { allowances } = await call('policy.entries', {});
  const added = { by: (await audit())[0]!.operator };
  expect(allowances).toMatchObject([
    { subject: 'tar, with its children', added, matches: { processCount: 0 } },
    { subject: 'u2001', hosts: 'n[02-03]', added, matches: { processCount: 1, hosts: 'n02' } },
    { subject: 'n07', added },
  ]);
  const edit = { kind: 'remove', item: allowances[1]!.item } as const;
  expect(await call('policy.preview', { edit })).toMatchObject({
    changes: [{ from: 'reserved', to: 'rogue', hosts: 'n02' }],
  });
  await call('policy.apply', { edit });
  expect((await audit()).at(-1)).toMatchObject({ action: 'end-reservation', user: 'u2001' });
});

test('the preview of enforcement names what it then takes, and why the rest is left', async () => {
  const site = startFakeSite();
  site.writePolicy(enforcing({ users: 'u2001' }, { mode: 'shadow', maintenance: 'n02' }));
  const sleepers = [startSleeper(site.n01, 'u2001'), startSleeper(site.n01, 'u2002')];
  startSleeper(site.n02, 'u2001');
  const { call, audit } = await site.serve();
  const edit = { kind: 'mode', mode: 'enforce' } as const;
  expect(await call('policy.preview', { edit })).toMatchObject({
    caution: expect.stringContaining('reap 1 process at once'),
    outlook: [
      { host: 'n01', user: 'u2001', rule: 0, taken: 1, left: null },
      { user: 'u2002', rule: null, left: 'no rule matches it' },
      { host: 'n02', taken: 0, left: expect.stringContaining('maintenance') },
    ],
  });
  await call('policy.apply', { edit });
  await pass(20);
  expect([...sleepers.map((sleeper) => site.n01.isAlive(sleeper)), site.n02.signals]).toEqual([
    false,
    true,
    [],
  ]);
  expect(await audit({ event: 'enforcement' })).toMatchObject([
    { action: 'edit-policy', detail: expect.stringContaining('+ mode: enforce') },
  ]);
});

test('in shadow mode, a breaker that would trip says so', async () => {
  const site = startFakeSite();
  site.writePolicy(enforcing({}, { mode: 'shadow', breaker: { users: 1 } }));
  const { status } = await site.serve();
  for (const user of ['u2001', 'u2002']) startSleeper(site.n01, user);
  await pass(5);
  expect(await status()).toMatchObject({ breaker: null, wouldHalt: expect.stringContaining('2 users') });
});
