import { expect, test } from 'vitest';
import { timeTicks, valueTicks } from './axes';
import { latestValue, lonePoints, thinned, valueAt, withGaps } from './lines';

const line = (...times) => times.map((at) => ({ at, value: at }));

test('a silence breaks the line, and has no value', () => {
  expect(withGaps(line(0, 2, 20), 5).map(({ value }) => value)).toEqual([0, 2, null, 20]);
  expect([
    valueAt(line(0, 2, 20), 3, 5),
    valueAt(line(0, 2, 20), 15, 5),
    latestValue(line(0, 2), 10),
  ]).toEqual([2, null, null]);
});

test('thinning keeps the means and the gaps', () => {
  const points = Array.from({ length: 900 }, (_, at) => ({ at, value: at === 4 ? null : at }));
  expect(thinned(points)).toHaveLength(300);
  expect(
    thinned(points)
      .slice(0, 3)
      .map(({ value }) => value),
  ).toEqual([1, null, 7]);
});

test('ticks are round in their own unit', () => {
  expect(valueTicks(180, 'percent')).toEqual([0, 50, 100, 150, 200]);
  expect(valueTicks(7 * 2 ** 30, 'bytes').map((bytes) => bytes / 2 ** 30)).toEqual([0, 2, 4, 6, 8]);
  expect(valueTicks(0, 'count')).toEqual([0, 1]);
  const { ticks, format } = timeTicks(
    new Date(2027, 0, 4, 2, 58).getTime(),
    new Date(2027, 0, 4, 3, 13).getTime(),
    6,
  );
  expect(ticks.map(format)).toEqual(['03:00', '03:05', '03:10']);
});

test('times with seconds stand further apart, so that they do not run together', () => {
  const from = new Date(2027, 0, 4, 3, 0).getTime();
  const { ticks, format } = timeTicks(from, from + 60_000, 6);
  expect(ticks.map(format)).toEqual(['03:00:00', '03:00:30', '03:01:00']);
});

test('a point with no neighbour is drawn by itself', () => {
  const points = [1, null, 2, 3, null, 0].map((value, at) => ({ at, value }));
  expect([...lonePoints(points)]).toEqual([0, 5]);
});
