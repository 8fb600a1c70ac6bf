import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { ownArguments, parseLaunchOptions } from './launch-options';

test('without targets the first screen opens, read-only if asked', () => {
  expect(parseLaunchOptions([])).toEqual({ cluster: null, readOnly: false });
  expect(parseLaunchOptions(['--read-only'])).toEqual({ cluster: null, readOnly: true });
});

test('targets are those of the command line', () => {
  expect(parseLaunchOptions(['-i', 'hosts', '--policy', 'p.yaml']).cluster).toMatchObject({
    targets: { kind: 'inventory', file: resolve('hosts') },
    policyFile: resolve('p.yaml'),
  });
});

test.each([
  [['--demo', '--readonly'], /unknown option '--readonly'/],
  [['--cluster', 'alpha', '--demo'], /give only one/],
  [['hosts.txt'], /too many arguments/],
])('%j is refused', (args, cause) => {
  expect(() => parseLaunchOptions(args)).toThrow(cause);
});

test('the runtime’s own switches are left out, wherever they stand', () => {
  expect(ownArguments(['electron', '--inspect=0', '.', '--no-sandbox', '--demo'], false)).toEqual(['--demo']);
  expect(ownArguments(['rackwarden-desktop', '--ozone-platform=x11', '--demo'], true)).toEqual(['--demo']);
});
