import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDateTime } from '../../../shared/format';
import { readMoment } from './read-moment';

const NOW = new Date(2027, 0, 4, 9, 30).getTime();

test.each([
  ['3:00', '2027-01-04 03:00:00'],
  [' 23:15:09 ', '2027-01-03 23:15:09'],
  ['2026-12-31T18:00', '2026-12-31 18:00:00'],
])('%j is %s', (text, moment) => {
  expect(formatDateTime(readMoment(text, NOW))).toBe(moment);
});

test.each(['', 'noon', '25:00', '2027-02-30 03:00', '01/02/2027 03:00'])('%j is refused', (text) => {
  expect(readMoment(text, NOW)).toBeNull();
});

test('any text gives a moment or null', () => {
  const texts = fc.oneof(fc.string(), fc.stringMatching(/^(\d{4}-\d\d-\d\d )?\d\d?:\d\d$/));
  fc.assert(
    fc.property(texts, (text) => Number.isFinite(readMoment(text, NOW) ?? 0)),
    { seed: 1 },
  );
});
