import { clsx } from 'clsx';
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
    const isText = typeof content === 'string' || typeof content === 'number';
    const text = isText ? printable(String(content)) : undefined;
    return (
      <td
        key={id}
        className={clsx(isText && 'text', isText && mono && 'mono')}
        title={numeric ? undefined : text}
        data-numeric={numeric}
        data-controls={value ? undefined : true}
      >
        {text ?? content}
      </td>
    );
  });
}

/** Scrolling and selecting redraw only the rows that come into view or change. */
export const TableCells = memo(Cells) as typeof Cells;
