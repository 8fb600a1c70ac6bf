import { expect, test } from 'vitest';
import { startFakeSite } from './testing/fake-site';
import { pass } from './testing/fake-time';

test('a working process that changes its arguments, and not its name, shows them within 450 samples', async () => {
  const site = startFakeSite();
  const { task } = site.n01.start('u2001', 'worker old', { cores: 0.5 })[0]!;
  const service = await site.serve({ ...site.targets, intervalSeconds: 1 });
  const found = async () => (await service.call('processes.search', { query: 'cmd:new' })).total;
  await pass(10);
  task.command = 'worker new';
  for (let samples = 0; samples < 450 && (await found()) === 0; samples += 15) await pass(15);
  expect(await found()).toBe(1);
});
