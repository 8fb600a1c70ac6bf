import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { LoginOverruns } from './login-overruns';

/** Two consoles on one folder, whose monotonic clocks have different origins. */
function consoles() {
  const home = mkdtempSync(join(tmpdir(), 'rackwarden-overruns-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const time = { now: 1_000_000 };
  const from = (origin: number) =>
    new LoginOverruns(home, 'a', { now: () => time.now, monotonic: () => time.now - origin });
  return { home, time, watch: from(0), scan: from(900_000) };
}

test('an overrun is recalled on the clock of whoever asks, for as long as it is being watched', () => {
  const { time, watch, scan } = consoles();
  const over = new Map([[2001, 400_000]]);
  for (let frame = 0; frame < 10; frame++, time.now += 10_000) watch.record('login1', over);
  expect(scan.recall('login1')).toEqual(new Map([[2001, -500_000]]));
  expect(scan.recall('login2').size).toBe(0);
  time.now += 60_000;
  expect(scan.recall('login1').size).toBe(0);
});

test('its end is recorded at once', () => {
  const { watch, scan } = consoles();
  watch.record('login1', new Map([[2001, 400_000]]));
  watch.record('login1', new Map());
  expect(scan.recall('login1').size).toBe(0);
});

test('a damaged file only means that nothing is known', () => {
  const { home, watch, scan } = consoles();
  writeFileSync(join(home, 'login-overruns.db'), 'not a database'.repeat(100));
  watch.record('login1', new Map([[2001, 400_000]]));
  expect(scan.recall('login1').size).toBe(0);
});
