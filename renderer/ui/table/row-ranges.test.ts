import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isLagging, pageAround, rowsToDraw } from './row-ranges';

const ranges = fc.tuple(fc.nat(1000), fc.nat(400)).map(([first, length]) => ({ first, end: first + length }));
const lengthOf = ({ first, end }) => end - first;

test('a table opens with one step of rows, and keeps its page over a short scroll', () => {
  expect(pageAround({ first: 0, end: 0 })).toEqual({ offset: 0, limit: 100 });
  expect(pageAround({ first: 20, end: 50 })).toEqual({ offset: 0, limit: 100 });
  expect(pageAround({ first: 990, end: 1020 })).toEqual({ offset: 900, limit: 200 });
});

test('the page that a view asks for ends its lag and holds its rows, however tall the view', () => {
  fc.assert(
    fc.property(ranges, fc.nat(200), (view, rowsBelow) => {
      const total = view.end + rowsBelow;
      const { offset, limit } = pageAround(view);
      const received = { first: offset, end: Math.min(total, offset + limit) };
      expect(isLagging(view, received, total)).toBe(false);
      const drawn = rowsToDraw(view, received);
      expect(drawn.first).toBeLessThanOrEqual(view.first);
      expect(drawn.end).toBeGreaterThanOrEqual(view.end);
    }),
    { seed: 1 },
  );
});

test('wherever the view is, rows at hand fill it, and few more are drawn', () => {
  fc.assert(
    fc.property(ranges, ranges, (view, atHand) => {
      const drawn = rowsToDraw(view, atHand);
      expect(drawn.first).toBeGreaterThanOrEqual(atHand.first);
      expect(drawn.end).toBeLessThanOrEqual(atHand.end);
      expect(lengthOf(drawn)).toBe(Math.min(lengthOf(view) + 6, lengthOf(atHand)));
    }),
    { seed: 1 },
  );
});

test('a view beyond the rows received lags, and the nearest of them stand in', () => {
  const received = { first: 500, end: 700 };
  expect(isLagging({ first: 499, end: 520 }, received, 1000)).toBe(true);
  expect(isLagging({ first: 680, end: 701 }, received, 1000)).toBe(true);
  expect(rowsToDraw({ first: 0, end: 20 }, received)).toEqual({ first: 500, end: 526 });
  expect(rowsToDraw({ first: 900, end: 920 }, received)).toEqual({ first: 674, end: 700 });
});

test('rows that have gone but are held under the pointer are not waited for', () => {
  expect(isLagging({ first: 0, end: 12 }, { first: 0, end: 10 }, 10)).toBe(false);
});
