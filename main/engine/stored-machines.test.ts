import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startFakeSite, startScript, startSleeper } from './testing/fake-site';

// Format 1 of machines.db and used.json, with the records that rest on them. It is never edited or made again.
const FIXTURE = join(import.meta.dirname, 'fixtures/machines-1');

test('the protections of a data folder with machines of format 1 are found under another spelling', async () => {
  const site = startFakeSite();
  cpSync(FIXTURE, site.home, { recursive: true });
  Object.assign(site.n01.kernel, { bootId: '905cb8b8-fa3b-46ee-8d7c-fd6abd1e9582' });
  Object.assign(site.n02.kernel, { bootId: '2b79ce5e-c232-404c-91db-9a20ef64d2a7' });
  const { step } = startScript(site.n01, 'u2001');
  site.n01.kernel.end(step);
  startSleeper(site.n01, 'u2002');
  for (const user of ['u2003', 'u2004']) startSleeper(site.n02, user);

  const { call, status, notices } = await site.open(site.hosts('10.0.0.[1-2]'));
  expect(notices).toEqual([expect.stringContaining('the last service of n[01-02]')]);
  expect(await status()).toMatchObject({
    maintenance: [{ host: '10.0.0.2', reason: 'new disks' }],
    reprieves: [{ user: 'u2002', operator: 'admin' }],
    paused: [{ user: 'u2003' }],
    warnings: [{ user: 'u2004', requestId: 'pending' }],
  });
  expect((await call('rogues.inbox', { snoozed: 'only' })).rows).toMatchObject([{ command: 'bash run.sh' }]);
});
