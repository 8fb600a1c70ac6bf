import type { Cell, Columns } from '../../shared/export';
import { printable } from '../../shared/format';

export interface Column<Row> {
  heading: string;
  text(row: Row): string;
  alignRight?: true;
}

const GAP = '  ';
const NARROWEST_LAST_COLUMN = 24;

/** Only a terminal has an edge: a pipe gets every line whole. */
function clip(text: string, room: number): string {
  return process.stdout.isTTY && text.length > room ? `${text.slice(0, room - 1)}…` : text;
}

/**
 * A heading and one line a row, with the row's notes under it. Put the longest text last: that column takes
 * the room that is left.
 */
export function tableLines<Row>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  notesOf: (row: Row) => string[] = () => [],
): string[] {
  const cells = [
    columns.map((column) => column.heading),
    ...rows.map((row) => columns.map((column) => printable(column.text(row)))),
  ];
  const widths = columns.map((_, index) =>
    cells.reduce((widest, line) => Math.max(widest, line[index]?.length ?? 0), 0),
  );
  const taken = widths.slice(0, -1).reduce((sum, width) => sum + width + GAP.length, 0);
  const room = Math.max(NARROWEST_LAST_COLUMN, (process.stdout.columns || Infinity) - taken);
  const lay = (cell: string, index: number): string => {
    const width = widths[index] ?? 0;
    if (columns[index]?.alignRight) return cell.padStart(width);
    return index === columns.length - 1 ? clip(cell, room) : cell.padEnd(width);
  };
  const notes = [[], ...rows.map((row) => notesOf(row).map((note) => `    ${note}`))];
  return cells.flatMap((line, index) => [line.map(lay).join(GAP).trimEnd(), ...(notes[index] ?? [])]);
}

/** CSV columns that have the names and values of these JSON fields. */
export function fieldColumns<Field extends string>(fields: Field[]): Columns<Record<Field, Cell>> {
  return Object.fromEntries(fields.map((field) => [field, (row: Record<Field, Cell>) => row[field]]));
}
