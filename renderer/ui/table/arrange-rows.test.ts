import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { filterRows, holdRows, sortRows } from './arrange-rows';

const columns = [
  { id: 'name', header: 'Name', width: 1, value: (row) => row.id },
  { id: 'cpu', header: 'CPU', width: 1, numeric: true, value: (row) => row.cpu },
];
const idOf = (row) => row.id;
const rowsOf = (figures) => Object.entries(figures).map(([id, cpu]) => ({ id, cpu }));
const sorted = (rows, column, descending) => sortRows(rows, columns, { column, descending }, idOf).map(idOf);

describe('sortRows', () => {
  test('orders node names by their numbers', () => {
    expect(sorted(rowsOf({ n10: 0, n9: 0, n100: 0 }), 'name', false)).toEqual(['n9', 'n10', 'n100']);
  });

  test('puts what was not measured last, either way', () => {
    const rows = rowsOf({ a: null, b: 0, c: 5 });
    expect(sorted(rows, 'cpu', false)).toEqual(['b', 'c', 'a']);
    expect(sorted(rows, 'cpu', true)).toEqual(['c', 'b', 'a']);
  });

  test('gives ties one order, however they arrive', () => {
    const rows = rowsOf({ a: 1, b: 1, c: 1, d: 2 });
    fc.assert(
      fc.property(fc.shuffledSubarray(rows, { minLength: 4 }), (arrived) => {
        expect(sorted(arrived, 'cpu', true)).toEqual(['d', 'a', 'b', 'c']);
      }),
      { seed: 1 },
    );
  });
});

test('a filter needs every word, in any case, and does not match figures', () => {
  const rows = rowsOf({ 'GPU01 rack1': 7, 'gpu02 rack7': 1 });
  expect(filterRows(rows, columns, ' rack1  gpu ').map(idOf)).toEqual(['GPU01 rack1']);
  expect(filterRows(rows, columns, '7').map(idOf)).toEqual(['gpu02 rack7']);
});

describe('holdRows', () => {
  const held = rowsOf({ a: 1, b: 2, c: 3 });
  const current = rowsOf({ d: 9, c: 8, a: 7 });

  test('keeps each place, with fresh figures, and marks the row that left', () => {
    expect(holdRows(held, current, idOf, true)).toEqual({
      rows: rowsOf({ a: 7, b: 2, c: 8, d: 9 }),
      gone: new Set(['b']),
    });
  });

  test('keeps new rows out of a tree', () => {
    expect(holdRows(held, current, idOf, false).rows.map(idOf)).toEqual(['a', 'b', 'c']);
  });
});

test('a filter takes a host list, also while it is half typed', () => {
  const rows = rowsOf({ n001: 0, n005: 0, n006: 0, n0010: 0 });
  expect(filterRows(rows, columns, 'N[001-005]').map(idOf)).toEqual(['n001', 'n005']);
  expect(filterRows(rows, columns, 'n[001-')).toEqual([]);
});
