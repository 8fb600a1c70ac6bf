import fc from 'fast-check';
import { InvalidArgumentError } from 'commander';
import { expect, test } from 'vitest';
import type { FleetSummary } from '../../shared/contract/fleet';
import { assess, parseRange } from './nagios';

test.each([
  ['10', [-1, 11], [0, 10]],
  ['10:', [9], [10, 1e9]],
  ['~:10', [11], [-5, 10]],
  ['10:20', [9, 21], [10, 20]],
  ['@10:20', [10, 20], [9, 21]],
])('the range %s', (text, alerting, quiet) => {
  const range = parseRange(text);
  expect([...alerting, ...quiet].filter((value) => range.alerts(value))).toEqual(alerting);
});

test.each(['', '@', '20:10', 'ten', '1;2', '1:2:3'])('"%s" is no range', (text) => {
  expect(() => parseRange(text)).toThrow(InvalidArgumentError);
});

test('a range is refused, or is safe in performance data', () => {
  const property = fc.property(fc.stringMatching(/^[@~:.\d;| -]{0,8}$/), (text) => {
    try {
      return /^[@~:.\d-]+$/.test(parseRange(text).text);
    } catch (error) {
      return error instanceof InvalidArgumentError;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

function summary({ rogue = 0, live = 3, ...rest }): FleetSummary {
  return {
    nodeCount: 3,
    states: { connecting: 0, live, stale: 0, offline: 3 - live },
    partlyVisible: 0,
    counts: { rogue, unknown: 0, managed: 0, reserved: 0, exempt: 0, system: 0 },
    undecided: 0,
    nodesWithRogues: Math.min(rogue, 1),
    rogueHoldings: { cpuPercent: 99.6 * rogue, cpuSeconds: 0, rssBytes: 1024 * rogue, gpus: 0 },
    schedulerMode: 'none',
    schedulers: [],
    exemptSelf: [],
    intervalMs: 2000,
    backgroundIntervalMs: 2000,
    ...rest,
  };
}
const limits = { warning: parseRange('0'), critical: parseRange('5') };

test.each([
  [{}, 'OK'],
  [{ rogue: 5 }, 'WARNING'],
  [{ rogue: 6 }, 'CRITICAL'],
  [{ rogue: 1, live: 2 }, 'WARNING'],
  [{ live: 2 }, 'UNKNOWN'],
  [{ partlyVisible: 1 }, 'UNKNOWN'],
  [{ undecided: 1 }, 'UNKNOWN'],
  [{ schedulers: [{ label: 'Slurm', state: 'partial' }] }, 'UNKNOWN'],
])('%j is %s', (fields, status) => {
  expect(assess(summary(fields), null, limits).status).toBe(status);
});

test('the line has its figures after the only bar', () => {
  const { status, line } = assess(summary({ rogue: 1 }), { at: 0, cause: 'a | b' }, limits);
  expect(status).toBe('CRITICAL');
  expect(line.split('|')).toEqual([
    'RACKWARDEN CRITICAL - automatic action is halted: a ¦ b; 1 rogue process on 1 of 3 nodes ',
    ' rogues=1;0;5;0 rogue_cpu=100%;;;0 rogue_memory=1024B;;;0 rogue_gpus=0;;;0 unknown=0;;;0 nodes_live=3;;;0;3',
  ]);
});

test('with no node read, the count is not measured', () => {
  expect(assess(summary({ live: 0 }), null, limits).line).toMatch(
    /^RACKWARDEN UNKNOWN - 3 nodes not read \| rogues=U;/,
  );
});
