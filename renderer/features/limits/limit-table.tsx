import { Briefcase, Clock, Gauge, type LucideIcon, PenLine, TriangleAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Limit } from '../../../shared/contract/limits';
import { formatBytes, formatDateTime, formatPercent } from '../../../shared/format';
import { placeOf } from '../../../shared/in-cluster';
import { describeTimeLeft } from '../../../shared/limits';
import { navigateFrom } from '../../state/navigation';
import { Badge } from '../../ui/badge';
import { EmptyState } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { figureColumn } from '../../ui/table/figure-column';
import { linkColumn } from '../../ui/table/link-column';
import type { Tone } from '../../ui/tone';
import { useNow } from '../../ui/use-now';
import { UndoButton } from './undo-button';

const LOOKS: Record<Limit['state'], { word: string; tone: Tone; icon: LucideIcon }> = {
  active: { word: 'Active', tone: 'accent', icon: Gauge },
  pending: { word: 'Pending', tone: 'warning', icon: Clock },
  suspended: { word: 'Suspended', tone: 'neutral', icon: Briefcase },
  superseded: { word: 'Superseded', tone: 'neutral', icon: PenLine },
  overdue: { word: 'Overdue', tone: 'warning', icon: TriangleAlert },
};

function TimeLeft({ limit }: { limit: Limit }): ReactElement {
  return <span title={`Until ${formatDateTime(limit.until)}`}>{describeTimeLeft(limit, useNow())}</span>;
}

const COLUMNS: Column<Limit>[] = [
  {
    ...linkColumn<Limit>(
      { id: 'user', header: 'User', width: 96 },
      ({ user }) => user,
      (row) => navigateFrom(row, 'users', row.user),
    ),
    grow: 0,
  },
  {
    ...linkColumn<Limit>({ id: 'host', header: 'Node', width: 96 }, placeOf, (row) =>
      navigateFrom(row, 'nodes', row.host),
    ),
    grow: 0,
  },
  figureColumn({ id: 'cpuPercent', header: 'CPU', width: 64 }, (row) => row.cpuPercent, formatPercent),
  figureColumn({ id: 'memoryBytes', header: 'Memory', width: 80 }, (row) => row.memoryBytes, formatBytes),
  {
    id: 'until',
    header: 'Time left',
    width: 86,
    numeric: true,
    value: ({ until }) => new Date(until).toISOString(),
    cell: (limit) => <TimeLeft limit={limit} />,
  },
  {
    id: 'state',
    header: 'State',
    width: 116,
    value: ({ state }) => state,
    cell: ({ state }) => (
      <Badge tone={LOOKS[state].tone} icon={LOOKS[state].icon}>
        {LOOKS[state].word}
      </Badge>
    ),
  },
  {
    id: 'why',
    header: 'Why',
    width: 120,
    grow: 1,
    value: ({ detail, operator, reason }) => `${detail === null ? '' : `${detail}. `}${operator}: ${reason}`,
  },
  {
    id: 'lift',
    header: 'Lift',
    width: 64,
    numeric: true,
    cell: ({ user, host, cluster }, gone) =>
      !gone && <UndoButton user={user} host={host} cluster={cluster} />,
  },
];

export function LimitTable({
  limits,
  primary,
}: {
  limits: readonly Limit[];
  primary?: boolean;
}): ReactElement {
  return (
    <DataTable
      label="Limits"
      toolbar={!primary && <h2>Limits</h2>}
      rows={limits}
      columns={COLUMNS}
      rowId={({ id }) => id}
      primary={primary}
      filterable={primary}
      maxRows={12}
      empty={
        <EmptyState title="Nobody is limited">
          To slow a user down, choose Limit on their page, on a node or on one of their rogues.
        </EmptyState>
      }
    />
  );
}
