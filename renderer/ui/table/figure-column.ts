import type { Column } from './column';

/** A column of figures: exported and sorted as they are, and shown through `format`. */
export function figureColumn<Row>(
  column: Pick<Column<Row>, 'id' | 'header' | 'width' | 'sortKey' | 'sortable' | 'hidden' | 'wideOnly'>,
  value: (row: Row) => number | null,
  format: (figure: number | null) => string,
): Column<Row> {
  return { ...column, numeric: true, value, cell: (row) => format(value(row)) };
}
