import fc from 'fast-check';
import { expect, it } from 'vitest';
import { toCsv } from './export';
import * as format from './format';

it('shows a figure that was not measured as a dash, and zero as zero', () => {
  const { formatBytes, formatCount, formatDecimal, formatDuration, formatPercent } = format;
  const formatters = [formatBytes, formatCount, formatDecimal, formatDuration, formatPercent];
  expect(formatters.map((formatter) => formatter(null))).toEqual(['–', '–', '–', '–', '–']);
  expect(formatters.map((formatter) => formatter(0))).toEqual(['0 B', '0', '0.0', '0s', '0.0%']);
});

it('keeps figures short at the edges of their units', () => {
  expect([999, 1000, 1536, 1024 ** 2 - 1, 240 * 1024 ** 3].map(format.formatBytes)).toEqual([
    '999 B',
    '1.0 KiB',
    '1.5 KiB',
    '1.0 MiB',
    '240 GiB',
  ]);
  expect([9.94, 9.96, 12_800].map(format.formatPercent)).toEqual(['9.9%', '10%', '12,800%']);
  expect([59.9, 185, 7800, 273_600].map(format.formatDuration)).toEqual(['59s', '3m 05s', '2h 10m', '3d 4h']);
  expect([format.plural(1, 'node'), format.plural(1200, 'process')]).toEqual(['1 node', '1,200 processes']);
  expect(format.formatDateTime(new Date(2027, 0, 31, 4, 2, 9).getTime())).toBe('2027-01-31 04:02:09');
});

it('spells out whatever could move a cursor or reorder a line', () => {
  expect(format.printable('é\u001b[2J\u009b\r\n\u202e\u2066\u007f')).toBe(
    String.raw`é\u001b[2J\u009b\r\n\u202e\u2066\u007f`,
  );
});

it('keeps the meaning of JSON', () => {
  const property = fc.property(
    fc.string({ unit: 'binary' }),
    (text) => JSON.parse(format.printable(JSON.stringify(text))) === text,
  );
  fc.assert(property, { seed: 1, examples: [['\\\u009b\u202e']] });
});

it.each([
  ['=1+1', "'=1+1"],
  [' @SUM(A1)', "' @SUM(A1)"],
  ['-bash', "'-bash"],
  ['a;+1', "a;'+1"],
  ['\t=1', String.raw`\t=1`],
  ['a,"b"\n\u001b', String.raw`"a,""b""\n\u001b"`],
  [-5, '-5'],
  [false, 'false'],
  [null, ''],
])('writes %j to CSV as text', (value, cell) => {
  expect(toCsv([value], { id: () => 1, value: (row) => row })).toBe(`id,value\n1,${cell}\n`);
});
