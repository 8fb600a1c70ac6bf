import { Link } from '../button';
import type { Column } from './column';

/** A column of names, each of which leads to its own screen. */
export function linkColumn<Row>(
  column: Pick<Column<Row>, 'id' | 'header' | 'width'>,
  name: (row: Row) => string,
  open: (row: Row) => void,
): Column<Row> {
  return {
    ...column,
    grow: 1,
    value: name,
    cell: (row) => <Link onClick={() => open(row)}>{name(row)}</Link>,
  };
}
