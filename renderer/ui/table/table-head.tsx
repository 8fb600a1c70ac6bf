import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ReactElement } from 'react';
import { type Column, isSortable, nextSort, type Sort } from './column';

interface TableHeadProps<Row> {
  columns: readonly Column<Row>[];
  markable: boolean;
  sort: Sort | null;
  onSort: (sort: Sort) => void;
}

export function TableHead<Row>({ columns, markable, sort, onSort }: TableHeadProps<Row>): ReactElement {
  const Arrow = sort?.descending ? ArrowDown : ArrowUp;
  const direction = sort?.descending ? 'descending' : 'ascending';
  return (
    <thead>
      <tr aria-rowindex={1}>
        {markable && (
          <th scope="col">
            <span className="visually-hidden">Marked</span>
          </th>
        )}
        {columns.map((column) => (
          <th
            key={column.id}
            scope="col"
            data-numeric={column.numeric}
            aria-sort={sort?.column === column.id ? direction : undefined}
          >
            {isSortable(column) ? (
              <button type="button" onClick={() => onSort(nextSort(sort, column))}>
                <span className="truncate">{column.header}</span>
                {sort?.column === column.id && <Arrow />}
              </button>
            ) : (
              <span className={column.value ? 'truncate' : 'visually-hidden'}>{column.header}</span>
            )}
          </th>
        ))}
      </tr>
    </thead>
  );
}
