import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { detectWakes } from './wake-detector';

const LINKS = {
  wired: { localAddress: '192.0.2.7' },
  tunnel: { localAddress: 'fe80::7%tun0' },
  proxied: { localAddress: null },
  offline: null,
};
let addresses, slept, wakes, stop;

beforeEach(() => {
  vi.useFakeTimers();
  [addresses, slept, wakes] = [['192.0.2.7', 'fe80::7', '172.17.0.1'], 0, []];
  vi.spyOn(os, 'networkInterfaces').mockImplementation(() => ({
    all: addresses.map((address) => ({ address })),
  }));
  syncBuiltinESMExports();
  const clock = { now: () => Date.now() + slept, monotonic: () => Date.now() };
  stop = detectWakes(clock, (_cause, affects) =>
    wakes.push(Object.keys(LINKS).filter((name) => affects(LINKS[name]))),
  );
});
afterEach(() => {
  stop();
  vi.useRealTimers();
  vi.restoreAllMocks();
  syncBuiltinESMExports();
});

test.each([
  ["a container's address", '172.17.0.1', []],
  ['the wired address', '192.0.2.7', ['wired']],
  ["a tunnel's address", 'fe80::7', ['tunnel']],
])('the loss of %s affects only the links that used it, once', (_case, lost, affected) => {
  addresses = addresses.filter((address) => address !== lost);
  vi.advanceTimersByTime(20_000);
  expect(wakes).toEqual([affected]);
});

test('a sleep affects every node', () => {
  slept = 3_600_000;
  vi.advanceTimersByTime(20_000);
  expect(wakes).toEqual([Object.keys(LINKS)]);
});
