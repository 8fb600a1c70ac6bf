import { expect, test } from 'vitest';
import { enforcing, startFakeSite } from '../../engine/testing/fake-site';
import { pass } from '../../engine/testing/fake-time';

test('a silent rule reaps an agent that keeps coming back no more than the limit, and nothing around it', async () => {
  const site = startFakeSite();
  const [shell, first] = site.n01.start('u2001', 'bash run.sh', {
    children: [{ command: 'ssh-agent -D' }, { command: 'python train.py' }],
  });
  site.writePolicy(enforcing({ where: 'name:*-agent', silent: true }, { respawn: { limit: 2 } }));
  const service = await site.serve();
  const agents = [first!];
  for (let round = 0; round < 2; round++) {
    await pass(10);
    agents.push(site.n01.fork(shell!, 'ssh-agent -D'));
  }
  await pass(10);
  expect(site.n01.signals.map(({ process }) => process)).toEqual(agents.slice(0, 2));
  expect(await service.audit({ event: 'outcome' })).toMatchObject([{ operator: 'policy:all' }, {}]);
  expect(service.events.findLast(({ event }) => event === 'respawn')).toMatchObject({ leftAlone: true });
});

test('a rule for what is idle waits a minute', async () => {
  const site = startFakeSite();
  const [idle] = site.n01.start('u2001', 'sleep 1000');
  site.n01.start('u2002', 'bash run.sh', { children: [{ command: 'python train.py', cores: 1 }] });
  site.writePolicy(enforcing({ where: 'cpu<1' }));
  await site.serve();
  await pass(50);
  expect(site.n01.signals).toEqual([]);
  await pass(25);
  expect(site.n01.signals.map(({ process }) => process)).toEqual([idle]);
});

test('a mistyped user that a rule was to leave out is reported, and is left out', async () => {
  const site = startFakeSite();
  site.n01.start('u2001', 'sleep 1000');
  const [other] = site.n01.start('u2002', 'sleep 1000');
  site.writePolicy(enforcing({ where: '!user:u20001 !host:n02' }));
  const service = await site.serve();
  await pass(10);
  expect(site.n01.signals.map(({ process }) => process)).toEqual([other]);
  expect((await service.call('policy.check', {})).problems).toMatchObject([
    { key: 'enforcement.rules.where', entry: 'u20001', message: expect.stringContaining('u2001') },
  ]);
});

test('an exemption on a figure ends ten minutes after the figure has left it, and not before', async () => {
  const site = startFakeSite();
  const [idle] = site.n01.start('u2001', 'python idle.py');
  site.n01.start('u2001', 'python busy.py', { cores: 1 });
  site.writePolicy({ ...enforcing(), exempt: { where: 'user:u2001 cpu>50' } });
  const service = await site.serve({ ...site.targets, intervalSeconds: 20 });
  await pass(590);
  expect(site.n01.signals).toEqual([]);
  await pass(130);
  expect(site.n01.signals.map(({ process }) => process)).toEqual([idle]);
  expect((await service.call('policy.entries', {})).allowances).toMatchObject([
    { subject: 'user:u2001 cpu>50', matches: { processCount: 1 } },
  ]);
});
