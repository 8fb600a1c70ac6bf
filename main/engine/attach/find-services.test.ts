import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { hostNamed } from '../../../shared/host';
import { createLocalTransport } from '../../node/transport/local-transport';
import { announce, announcementFile } from './announcement';
import { findServices, parseFindings } from './find-services';

const announcement = { schema: 1, cluster: 'alpha', port: 7707, token: 'abc', proof: 'def' } as const;

it('finds an announcement in a folder whose name is shell syntax, beside a damaged one', async () => {
  const home = mkdtempSync(join(tmpdir(), `it's $(echo x) "a" * `));
  const transport = createLocalTransport();
  onTestFinished(async () => {
    await transport.close();
    rmSync(home, { recursive: true });
  });
  const connection = await transport.connect(hostNamed('localhost'), new AbortController().signal);

  const withdraw = await announce(home, announcement, 'owner');
  writeFileSync(announcementFile(home, 1), '{"schema":1,"clus');
  expect(statSync(announcementFile(home, 7707)).mode & 0o777).toBe(0o600);
  expect((await findServices(connection, home)).announcements).toEqual([announcement]);

  await withdraw();
  expect((await findServices(connection, home)).announcements).toEqual([]);
});

it('takes no token that could leave its header', () => {
  const line = JSON.stringify({ ...announcement, token: 'abc\r\nHost: x' });
  expect(parseFindings(`admin\n${line}\n`)).toEqual({ login: 'admin', announcements: [] });
});

it('keeps a good announcement among any other lines', () => {
  const noise = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.json()));
  fc.assert(
    fc.property(noise, (lines) => {
      const output = ['admin', ...lines, JSON.stringify(announcement)].join('\n');
      expect(parseFindings(output).announcements).toEqual([announcement]);
    }),
    { seed: 1 },
  );
});
