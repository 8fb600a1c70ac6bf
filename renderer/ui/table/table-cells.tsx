import { memo, type ReactNode } from 'react';
import { NOT_MEASURED, printable } from '../../../shared/format';
import type { Column } from './column';

interface CellsProps<Row> {
  row: Row;
  columns: readonly Column<Row>[];
  gone: boolean;
}

function Cells<Row>({ row, columns, gone }: CellsProps<Row>): ReactNode {
  return columns.map(({ id, numeric, mono, value, cell }) => {
    const content: ReactNode = cell ? cell(row, gone) : (value?.(row) ?? NOT_MEASURED);
    const text =
      typeof content === 'string' || typeof content === 'number' ? printable(String(content)) : null;
    return (
      <td key={id} data-numeric={numeric} data-controls={value ? undefined : true}>
        {text !== null ? (
          <span className={mono ? 'truncate mono' : 'truncate'} title={numeric ? undefined : text}>
            {text}
          </span>
        ) : (
          content
        )}
      </td>
    );
  });
}

/** Scrolling and selecting redraw only the rows that come into view or change. */
export const TableCells = memo(Cells) as typeof Cells;
