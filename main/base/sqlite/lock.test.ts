import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { tryLock } from './lock';

const folder = mkdtempSync(join(tmpdir(), 'rackwarden-lock-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('one holder at a time, within a process too', () => {
  const file = join(folder, 'same.lock');
  const lock = tryLock(file);
  expect(lock).not.toBeNull();
  expect(tryLock(file)).toBeNull();
  lock!.release();
  expect(tryLock(file)).not.toBeNull();
});

test('a holder that is ended with KILL lets go', async () => {
  const file = join(folder, 'killed.lock');
  const script = `import { tryLock } from ${JSON.stringify(join(import.meta.dirname, 'lock.ts'))};
    globalThis.lock = tryLock(${JSON.stringify(file)}); console.log('held'); process.stdin.resume();`;
  const holder = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script]);
  await once(holder.stdout, 'data');
  expect(tryLock(file)).toBeNull();
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  expect(tryLock(file)).not.toBeNull();
});
