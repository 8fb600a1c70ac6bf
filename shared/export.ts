// This build of the library needs nothing from Node, so windows can use it too.
import { stringify } from 'csv-stringify/browser/esm/sync';
import { printable } from './format';

export type Cell = string | number | boolean | null;

/** By heading, how to read each column from a row. */
export type Columns<Row> = Record<string, (row: Row) => Cell>;

/** Where a spreadsheet may start a formula: some locales also split cells at a semicolon, quoted or not. */
const FORMULA_START = /(?<=^|;)(?=[\s"]*[=+\-@＝＋－＠])/g;

/** One line a row. Null is an empty cell, and text can become neither a formula nor an escape code. */
export function toCsv<Row>(rows: readonly Row[], columns: Columns<Row>): string {
  const readers = Object.values(columns);
  return stringify([Object.keys(columns), ...rows.map((row) => readers.map((read) => read(row)))], {
    cast: { boolean: String, string: (text) => printable(text).replace(FORMULA_START, "'") },
  });
}
