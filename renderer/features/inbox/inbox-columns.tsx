import { Gpu, Hourglass } from 'lucide-react';
import type { ReactElement } from 'react';
import { formatBytes, formatDuration, formatPercent, plural, printable } from '../../../shared/format';
import type { Reason } from '../../../shared/verdict';
import { Badge } from '../../ui/badge';
import { Link } from '../../ui/button';
import type { Column } from '../../ui/table/column';
import { figureColumn } from '../../ui/table/figure-column';
import { TreeCell } from '../../ui/table/tree-cell';
import { REAP_COLUMN, ReapControl } from '../reap/reap-control';
import { HeldBackBadge } from './held-back-badge';
import { type InboxView, needsReview, obstacleOfRow, reapRow, showOnNode } from './inbox-actions';
import { type InboxRow, isFold } from './inbox-rows';

const REASONS: Partial<Record<Reason, string>> = {
  'job-ended': 'Job ended',
  container: 'Container',
  'predates-allocation': 'Predates job',
  'over-limit': 'Over limits',
  'rogue-parent': 'Rogue parent',
  'no-allocation': 'No allocation',
};

function StallsBadge({ jobs = [] }: { jobs: string[] | undefined }): ReactElement | null {
  if (jobs.length === 0) return null;
  return (
    <Badge
      tone="danger"
      icon={Hourglass}
      title={`It makes ${printable(jobs.join(', '))} wait. Its node's page says how.`}
    >
      {jobs.length}
    </Badge>
  );
}

export function inboxColumns(view: InboxView, toggleFold: (row: InboxRow) => void): Column<InboxRow>[] {
  return [
    {
      id: 'command',
      header: 'Command',
      width: 214,
      phoneWidth: 130,
      grow: 3,
      sortable: false,
      value: ({ group }) => group.command,
      cell: (row) => (
        <TreeCell
          depth={row.kind === 'member' ? 1 : 0}
          branch={isFold(row) ? { open: row.kind === 'open-fold', toggle: () => toggleFold(row) } : undefined}
          text={row.group.command}
        >
          {row.processCount > 1 && (
            <span className="muted small" title={plural(row.processCount, 'process')}>
              ×{row.processCount}
            </span>
          )}
          {row.holdings.gpus > 0 && (
            <Badge icon={Gpu} title={plural(row.holdings.gpus, 'GPU')}>
              {row.holdings.gpus}
            </Badge>
          )}
          <StallsBadge jobs={(isFold(row) ? row.group : row.tree).stalls} />
          {!isFold(row) && row.tree.heldBack && <HeldBackBadge heldBack={row.tree.heldBack} />}
        </TreeCell>
      ),
    },
    { id: 'user', header: 'User', width: 112, value: ({ group }) => group.user },
    {
      id: 'hosts',
      header: 'Nodes',
      width: 104,
      phoneWidth: 64,
      grow: 1.3,
      sortable: false,
      value: ({ hosts }) => hosts,
      cell: (row) => (isFold(row) ? row.hosts : <Link onClick={() => showOnNode(row)}>{row.hosts}</Link>),
    },
    {
      id: 'origin',
      header: 'Origin',
      width: 120,
      grow: 2.5,
      sortable: false,
      value: ({ tree }) => tree.origin?.label ?? null,
    },
    {
      id: 'reason',
      header: 'Why',
      width: 104,
      sortable: false,
      value: ({ tree }) => tree.root.reason,
      cell: ({ tree: { root } }) => (
        <span className="truncate" title={printable(root.explanation)}>
          {REASONS[root.reason] ?? root.reason}
        </span>
      ),
    },
    {
      id: 'evidence',
      header: 'Evidence',
      width: 240,
      grow: 5,
      wideOnly: true,
      sortable: false,
      value: ({ tree }) => tree.root.explanation,
    },
    figureColumn(
      { id: 'cpuPercent', header: 'CPU', width: 70, sortKey: 'P' },
      ({ holdings }) => holdings.cpuPercent,
      formatPercent,
    ),
    figureColumn(
      { id: 'rssBytes', header: 'Memory', width: 84, sortKey: 'M' },
      ({ holdings }) => holdings.rssBytes,
      formatBytes,
    ),
    figureColumn(
      { id: 'ageSeconds', header: 'Age', width: 78 },
      ({ ageSeconds }) => ageSeconds,
      formatDuration,
    ),
    {
      id: 'processCount',
      header: 'Processes',
      width: 0,
      hidden: true,
      value: ({ processCount }) => processCount,
    },
    { id: 'gpus', header: 'GPUs', width: 0, hidden: true, value: ({ holdings }) => holdings.gpus },
    {
      ...REAP_COLUMN,
      phoneWidth: REAP_COLUMN.width,
      cell: (row, gone) => (
        <ReapControl
          id={row.id}
          obstacle={obstacleOfRow(row, view)}
          label={isFold(row) ? 'Reap all…' : needsReview(row) ? 'Reap…' : 'Reap'}
          onReap={gone ? null : () => reapRow(row, view.query)}
        />
      ),
    },
  ];
}
