import type { ReactNode } from 'react';

export type CellValue = string | number | null;

export interface Column<Row> {
  id: string;
  header: string;
  /** Pixels; with `grow` it is the least width. */
  width: number;
  /** This column's share of the spare width. */
  grow?: number;
  /** Aligned right, and sorted from the largest down at first. */
  numeric?: boolean;
  /** In the typeface of command lines. */
  mono?: boolean;
  /** The plain figure or text that is sorted, filtered and exported. A column of buttons has none. */
  value?: (row: Row) => CellValue;
  /** How the value is shown, where that is not as it stands. `gone` rows are only held under the pointer. */
  cell?: (row: Row, gone: boolean) => ReactNode;
  sortable?: false;
  /** A key that sorts by this column, such as `P` for CPU and `M` for memory. */
  sortKey?: string;
  /** Exported and filtered, but not shown. */
  hidden?: boolean;
  /** Shown only where the window has room to spare. */
  wideOnly?: boolean;
  /** Left out of a narrow window. */
  roomyOnly?: boolean;
  /** Its width on a phone. A table that has such columns shows only those there. */
  phoneWidth?: number;
}

export interface Sort {
  column: string;
  descending: boolean;
}

export function isSortable<Row>(column: Column<Row>): boolean {
  return column.value !== undefined && column.sortable !== false;
}

export function nextSort<Row>(sort: Sort | null, column: Column<Row>): Sort {
  const descending = sort?.column === column.id ? !sort.descending : column.numeric === true;
  return { column: column.id, descending };
}

export function columnsToShow<Row>(
  columns: readonly Column<Row>[],
  { wide, narrow, phone }: Record<'wide' | 'narrow' | 'phone', boolean>,
): Column<Row>[] {
  const forPhone = columns.flatMap((column) =>
    column.phoneWidth ? [{ ...column, width: column.phoneWidth }] : [],
  );
  if (phone && forPhone.length > 0) return forPhone;
  return columns
    .filter(({ hidden, wideOnly, roomyOnly }) => !hidden && (wide || !wideOnly) && !(narrow && roomyOnly))
    .map((column) =>
      narrow && column.grow
        ? { ...column, width: Math.max(Math.min(column.width, 84), Math.round(column.width * 0.68)) }
        : column,
    );
}
