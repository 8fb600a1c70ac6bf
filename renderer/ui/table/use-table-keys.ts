import { type Command, useCommands } from '../../state/commands';
import { type Column, isSortable, nextSort, type Sort } from './column';

const PAGE_ROWS = 20;

interface TableKeys<Row> {
  enabled: boolean;
  columns: readonly Column<Row>[];
  sort: Sort | null;
  onSort: (sort: Sort) => void;
  move: (rows: number) => void;
  focusControl: () => void;
  open: (() => void) | undefined;
  mark: (() => void) | undefined;
}

export function useTableKeys<Row>({
  enabled,
  columns,
  sort,
  onSort,
  move,
  focusControl,
  open,
  mark,
}: TableKeys<Row>): void {
  const moves: [title: string, keys: string[], rows: number][] = [
    ['Next row', ['j', 'ArrowDown'], 1],
    ['Previous row', ['k', 'ArrowUp'], -1],
    ['Page down', ['PageDown'], PAGE_ROWS],
    ['Page up', ['PageUp'], -PAGE_ROWS],
    ['First row', ['Home', 'g g'], -Infinity],
    ['Last row', ['End', 'G'], Infinity],
  ];
  const commands: Command[] = moves.map(([title, keys, rows]) => ({
    id: `table.${title}`,
    title,
    keys,
    keyOnly: true,
    run: () => move(rows),
  }));
  commands.push({
    id: 'table.control',
    title: 'Next button of the row',
    keys: ['F2', 'i'],
    keyOnly: true,
    run: focusControl,
  });
  if (open)
    commands.push({ id: 'table.open', title: 'Open the row', keys: ['Enter'], keyOnly: true, run: open });
  if (mark)
    commands.push({ id: 'table.mark', title: 'Mark the row', keys: ['Space'], keyOnly: true, run: mark });
  for (const column of columns) {
    if (!isSortable(column)) continue;
    commands.push({
      id: `table.sort.${column.id}`,
      title: `Sort by ${column.header}`,
      keys: column.sortKey === undefined ? undefined : [column.sortKey],
      run: () => onSort(nextSort(sort, column)),
    });
  }
  useCommands('Table', commands, enabled);
}
