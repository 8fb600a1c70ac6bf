import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { amountOf, decide } from './decide';
import { sudoersRuleFor } from './examine';
import type { Reading, Setting } from './node-script';

const MIB = 2 ** 20;
const setting = (value: string, more: Partial<Setting> = {}): Setting => ({
  value,
  pinned: null,
  filed: '',
  epoch: 'boot',
  ...more,
});
const reading = (more: Partial<Reading>): Reading => ({
  uid: 2001,
  boot: 'boot',
  uptime: 100,
  means: 'systemd',
  lacks: null,
  cgroup: '/user.slice/user-2001.slice',
  settings: { cpu: setting('infinity'), memory: setting('infinity') },
  marks: [],
  hasOomd: false,
  swapFreeBytes: 0,
  heldBytes: 0,
  isOutdated: false,
  failures: [],
  ...more,
});

test.each([
  ['50ms', 5],
  ['1.500000s', 150],
  ['1min 4s', 6400],
  ['12.50%', 12.5],
  ['25000 50000', 50],
  ['max 100000', Infinity],
  ['-1 100000', Infinity],
])('the quota %s is %d%', (value, percent) => expect(amountOf('cpu', value)).toBe(percent));

test.each([
  ['fits', { heldBytes: 150 * MIB }, 200],
  ['can go to swap', { heldBytes: 1000 * MIB, swapFreeBytes: 2000 * MIB }, 200],
  ['has no swap to go to', { heldBytes: 1000 * MIB }, 1100],
  ['has too little', { heldBytes: 1000 * MIB, swapFreeBytes: 500 * MIB }, 550],
])('a cap of 200 MiB on memory that %s', (_, node, mebibytes) => {
  expect(decide('memory', reading(node), undefined, 200 * MIB).steps).toEqual([
    `set memory ${mebibytes * MIB}`,
  ]);
});

test.each([
  ['systemd-oomd', { hasOomd: true }],
  ['cgroup v2', { settings: { cpu: setting('infinity') } }],
])('memory is not capped where that could kill: %s', (cause, node) => {
  const { steps, note } = decide('memory', reading(node), undefined, 200 * MIB);
  expect([steps, note]).toEqual([[], expect.stringContaining(cause)]);
});

test('a restore that was cut short between its steps still removes the drop-in', () => {
  const hold = { before: setting('3s'), asked: 50, written: [50] };
  const capped = reading({ settings: { cpu: setting('500ms', { pinned: '50.00%' }) } });
  const { steps, during } = decide('cpu', capped, hold, null);
  expect(steps).toEqual(['set cpu 300%', 'unpin cpu']);
  const halfway = reading({ settings: { cpu: setting('3s', { pinned: '300.00%' }) } });
  expect(decide('cpu', halfway, during, null).steps).toEqual(['unpin cpu']);
});

test("the manual's sudoers rule is the one that doctor gives", () => {
  expect(readFileSync('docs/limit.md', 'utf8')).toContain(`\n${sudoersRuleFor('rackwarden')}\n`);
});
