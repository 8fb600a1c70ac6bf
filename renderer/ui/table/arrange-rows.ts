import { expandHostList } from '../../../shared/hosts/hostlist';
import { wordsOf } from '../../../shared/words';
import type { CellValue, Column, Sort } from './column';

const { compare: compareText } = new Intl.Collator('en', { numeric: true });

/** What was not measured comes last, whichever way the column runs. */
function compareValues(a: CellValue, b: CellValue, descending: boolean): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  const order = typeof a === 'number' && typeof b === 'number' ? a - b : compareText(String(a), String(b));
  return descending ? -order : order;
}

/** Ties are broken by identity, so that equal rows do not trade places between two replies. */
export function sortRows<Row>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  sort: Sort | null,
  rowId: (row: Row) => string,
): readonly Row[] {
  const value = columns.find(({ id }) => id === sort?.column)?.value;
  if (sort === null || value === undefined) return rows;
  return rows.toSorted(
    (a, b) => compareValues(value(a), value(b), sort.descending) || compareText(rowId(a), rowId(b)),
  );
}

/** A word may be a host list, such as `n[001-005]`. */
function testFor(word: string): (text: string) => boolean {
  let names = new Set<string>();
  try {
    if (/[[,]/.test(word)) names = new Set(expandHostList(word));
  } catch {
    // It is half typed, or only text.
  }
  return (text) =>
    text.includes(word) || (names.size > 0 && text.split(/[\s,]+/).some((name) => names.has(name)));
}

/** Keeps the rows that have every word in one of their text columns. */
export function filterRows<Row>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  filter: string,
): readonly Row[] {
  const words = wordsOf(filter).map(testFor);
  if (words.length === 0) return rows;
  const searched = columns.filter(({ numeric }) => !numeric);
  return rows.filter((row) => {
    const text = searched
      .map(({ value }) => value?.(row) ?? '')
      .join(' ')
      .toLowerCase();
    return words.every((isIn) => isIn(text));
  });
}

export interface HeldRows<Row> {
  rows: readonly Row[];
  gone: ReadonlySet<string>;
}

/** The current rows in the places that they held: one that left keeps its place, and new ones come last. */
export function holdRows<Row>(
  held: readonly Row[],
  current: readonly Row[],
  rowId: (row: Row) => string,
  admitNew: boolean,
): HeldRows<Row> {
  const unplaced = new Map(current.map((row) => [rowId(row), row]));
  const gone = new Set<string>();
  const rows = held.map((row) => {
    const id = rowId(row);
    const now = unplaced.get(id);
    if (!unplaced.delete(id)) gone.add(id);
    return now ?? row;
  });
  return { rows: admitNew ? [...rows, ...unplaced.values()] : rows, gone };
}
