import { Ban, OctagonAlert } from 'lucide-react';
import { NODE_FIGURES } from '../../../shared/figures';
import { formatBytes, formatCount, formatDecimal, NOT_MEASURED } from '../../../shared/format';
import type { NodeSummary } from '../../../shared/node';
import { navigate } from '../../state/navigation';
import { Badge, NodeStateBadge } from '../../ui/badge';
import { Link } from '../../ui/button';
import { Meter } from '../../ui/stat';
import type { Column } from '../../ui/table/column';
import { declaredColumns } from '../../ui/table/declared-columns';
import { figureColumn } from '../../ui/table/figure-column';

export function notesOn({
  error,
  drainReason,
  partlyVisible,
  privilege,
  suggestedLoginNode,
}: NodeSummary): string {
  return [
    error,
    typeof drainReason === 'string' && `Drained${drainReason && `: ${drainReason}`}`,
    partlyVisible && `Partly visible: ${partlyVisible}`,
    privilege === 'none' && 'View-only',
    suggestedLoginNode && 'May be a login node',
  ]
    .filter(Boolean)
    .join('; ');
}

export function placesOf({ rack, partitions, groups }: NodeSummary): string {
  return [...new Set([...partitions, ...groups, rack].filter(Boolean))].join(', ');
}

export function busyCores({ usage }: NodeSummary): number | null {
  return usage === null || usage.cpuPercent === null ? null : usage.cpuPercent / 100;
}

/** A node that has never answered has no count, which is not a count of none. */
function counted(count: (node: NodeSummary) => number): (node: NodeSummary) => number | null {
  return (node) => (node.sampledAt === null ? null : count(node));
}

const rogues = counted(({ counts }) => counts.rogue);

export const NODE_COLUMNS: Column<NodeSummary>[] = [
  {
    id: 'name',
    header: 'Node',
    width: 104,
    grow: 0.8,
    sortKey: 'N',
    value: ({ name }) => name,
    cell: ({ name }) => <Link onClick={() => navigate('nodes', name)}>{name}</Link>,
  },
  {
    id: 'state',
    header: 'State',
    width: 112,
    value: ({ state }) => state,
    cell: ({ state, drainReason }) =>
      state === 'live' && typeof drainReason === 'string' ? (
        <Badge icon={Ban}>drained</Badge>
      ) : (
        <NodeStateBadge state={state} />
      ),
  },
  {
    id: 'rogues',
    header: 'Rogues',
    width: 80,
    numeric: true,
    value: rogues,
    cell: (node) =>
      node.counts.rogue > 0 ? (
        <button
          type="button"
          title={`Show the rogues of ${node.name}`}
          onClick={() => navigate('nodes', node.name)}
        >
          <Badge tone="danger" icon={OctagonAlert}>
            {formatCount(node.counts.rogue)}
          </Badge>
        </button>
      ) : (
        <span className="muted">{formatCount(rogues(node))}</span>
      ),
  },
  figureColumn(
    { id: 'unknown', header: 'Unknown', width: 86 },
    counted(({ undecided }) => undecided),
    formatCount,
  ),
  figureColumn(
    { id: 'processes', header: 'Processes', width: 92 },
    counted(({ counts }) => Object.values(counts).reduce((sum, count) => sum + count)),
    formatCount,
  ),
  {
    id: 'busyCores',
    header: 'Busy cores',
    width: 132,
    numeric: true,
    sortKey: 'P',
    value: busyCores,
    cell: (node) =>
      node.usage ? (
        <Meter value={busyCores(node)} max={node.usage.cores}>
          {formatDecimal(busyCores(node))} <span className="muted">/ {formatCount(node.usage.cores)}</span>
        </Meter>
      ) : (
        NOT_MEASURED
      ),
  },
  {
    id: 'memoryUsedBytes',
    header: 'Memory',
    width: 130,
    numeric: true,
    sortKey: 'M',
    value: ({ usage }) => usage?.memoryUsedBytes ?? null,
    cell: ({ usage }) =>
      usage ? (
        <Meter value={usage.memoryUsedBytes} max={usage.memoryTotalBytes}>
          {formatBytes(usage.memoryUsedBytes)}
        </Meter>
      ) : (
        NOT_MEASURED
      ),
  },
  {
    id: 'groups',
    header: 'Groups',
    width: 116,
    grow: 1.5,
    value: placesOf,
  },
  { id: 'notes', header: 'Notes', width: 130, grow: 4, value: notesOn },
  ...declaredColumns(NODE_FIGURES, ({ usage }: NodeSummary, name) => usage?.[name] ?? null),
];
