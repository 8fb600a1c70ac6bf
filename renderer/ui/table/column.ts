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
