import { existsSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { hostNamed } from '../../../shared/host';
import { createLocalTransport } from './local-transport';
import { runScript } from './run-script';
import { buildScript } from './script';
import type { Connection } from './transport';

const transport = createLocalTransport();
let connection: Connection;
beforeAll(async () => {
  connection = await transport.connect(hostNamed('here'), new AbortController().signal);
});
afterAll(() => transport.close());

test('a script gives its status and both outputs', async () => {
  const result = await runScript(connection, 'printf out; printf err >&2; exit 4');
  expect(result).toEqual({ code: 4, stdout: 'out', stderr: 'err' });
});

test('a value stays text in a script', async () => {
  const value = `$(echo run) \`echo run\` '"; exit 9 #\nexit; } # end\n\\ é *`;
  const { stdout } = await runScript(connection, buildScript('test', { value }, 'printf %s "$value"'));
  expect(stdout).toBe(value);
});

test('too much output, silence and a signal each reject with their cause', async () => {
  await expect(runScript(connection, 'yes', { maxBytes: 1000 })).rejects.toThrow('larger than 1000 bytes');
  await expect(runScript(connection, 'sleep 60', { timeoutMs: 50 })).rejects.toThrow(
    'no answer within 0.05 s',
  );
  await expect(runScript(connection, 'echo half; kill $$')).rejects.toThrow('a signal ended the command');
});

test.runIf(process.platform === 'linux')('closing a shell ends what it started', async () => {
  const shell = await connection.openShell();
  shell.stdin.write('sleep 60 & echo $!; wait\n');
  const pid = await new Promise<number>((resolve) =>
    shell.stdout.once('data', (data) => resolve(Number(data))),
  );
  expect(existsSync(`/proc/${pid}/exe`)).toBe(true);
  shell.close();
  await expect.poll(() => existsSync(`/proc/${pid}/exe`), { timeout: 20_000 }).toBe(false);
});
