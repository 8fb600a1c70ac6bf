import { OctagonAlert } from 'lucide-react';
import type { ProcessRow } from '../../../../shared/contract/processes';
import { formatBytes, formatCount, formatPercent, plural } from '../../../../shared/format';
import { Badge } from '../../../ui/badge';
import type { Column } from '../../../ui/table/column';
import { figureColumn } from '../../../ui/table/figure-column';
import { PROCESS_COLUMNS, PROCESS_FIGURE_COLUMNS, ProcessFlags } from '../../../ui/table/process-columns';
import { TreeCell } from '../../../ui/table/tree-cell';

const { pid, user, verdict, command, age, evidence, reason, identity } = PROCESS_COLUMNS;

/** A leaf's total is its own figure, which stands beside it. */
function subtreeColumn(
  id: string,
  header: string,
  sortKey: string,
  figure: 'cpuPercent' | 'rssBytes',
  format: (value: number | null) => string,
): Column<ProcessRow> {
  const column = figureColumn<ProcessRow>(
    { id, header, width: 76, sortKey },
    ({ subtree }) => subtree[figure],
    format,
  );
  return {
    ...column,
    cell: ({ expandable, subtree }) => expandable && <span className="muted">{format(subtree[figure])}</span>,
  };
}

// In a tree the engine orders by subtree totals, so those columns take the keys.
const TREE_FIGURES: Column<ProcessRow>[] = [
  ...PROCESS_FIGURE_COLUMNS.map((column) => ({
    ...column,
    width: Math.min(column.width, 76),
    sortable: false as const,
    sortKey: undefined,
  })),
  subtreeColumn('subtreeCpuPercent', 'Σ CPU', 'P', 'cpuPercent', formatPercent),
  subtreeColumn('subtreeRssBytes', 'Σ Mem', 'M', 'rssBytes', formatBytes),
  { ...age, wideOnly: true },
];

/** In an indented row, the folder would be all that fits. */
function withoutFolder(args: string): string {
  return args.replace(/^\/\S*\//, '…/');
}

export function treeColumns(layout: 'tree' | 'flat', toggle: (id: string) => void): Column<ProcessRow>[] {
  const tree: Column<ProcessRow> = {
    ...command,
    cell: (row) => (
      <TreeCell
        depth={row.depth}
        branch={row.expandable ? { open: !row.collapsed, toggle: () => toggle(row.id) } : undefined}
        text={withoutFolder(row.args) || row.name}
        title={row.args}
        muted={!row.matches || row.verdict === 'system' || row.verdict === 'exempt'}
      >
        {row.collapsed && <span className="muted small">+{formatCount(row.subtree.processCount - 1)}</span>}
        {row.collapsed && row.subtree.rogueCount > 0 && (
          <Badge tone="danger" icon={OctagonAlert}>
            {plural(row.subtree.rogueCount, 'rogue')}
          </Badge>
        )}
        <ProcessFlags process={row} terse />
      </TreeCell>
    ),
  };
  return [
    pid,
    user,
    verdict,
    tree,
    ...(layout === 'tree' ? TREE_FIGURES : [...PROCESS_FIGURE_COLUMNS, age]),
    reason,
    evidence,
    identity,
  ];
}
