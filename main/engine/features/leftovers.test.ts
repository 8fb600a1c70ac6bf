import { expect, test, vi } from 'vitest';
import { startFakeSite } from '../testing/fake-site';

test('nodes are read only when someone asks, every 15 minutes or on request, and one that is down is named', async () => {
  const site = startFakeSite();
  site.n02.reach = 'down';
  let readings = 0;
  site.n01.onCommand = (line) => void (readings += Number(line === '{ # rackwarden leftovers'));
  const { call } = await site.open({ ...site.targets, policyFile: site.policyFile, intervalSeconds: 60 });
  const askAfter = async (minutes: number, again = false) => {
    await vi.advanceTimersByTimeAsync(minutes * 60_000);
    let list = await call('leftovers.list', { again });
    while (list.reading > 0)
      list = await vi.advanceTimersByTimeAsync(100).then(() => call('leftovers.list', {}));
    return list;
  };
  expect(readings).toBe(0);
  const { rows, gaps } = await askAfter(0);
  expect({ rows, gaps }).toMatchObject({ rows: [{ host: 'n01', withheld: null }], gaps: ['n02: offline'] });
  await askAfter(14);
  expect(readings).toBe(1);
  await askAfter(2);
  await askAfter(0, true);
  expect(readings).toBe(3);

  site.n01.start(rows[0]!.user, 'sleep 1000');
  expect((await askAfter(2)).rows).toMatchObject([{ command: null }]);
  expect((await call('leftovers.list', { text: 'n02' })).total).toBe(0);
});
