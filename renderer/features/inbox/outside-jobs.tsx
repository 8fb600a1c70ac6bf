import { Info } from 'lucide-react';
import type { ReactElement } from 'react';
import type { OutsideJob } from '../../../shared/contract/rogues';
import { formatBytes, formatCount, formatPercent, printable } from '../../../shared/format';
import { describeOutsideJob } from '../../../shared/outside-job';
import { useQuery } from '../../client/use-query';
import { navigateFrom } from '../../state/navigation';
import { Button, Link } from '../../ui/button';
import { Callout, EmptyState, Loaded } from '../../ui/states';
import { useClusterColumn } from '../../ui/table/cluster-column';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { figureColumn } from '../../ui/table/figure-column';

const EVERY = { intervalMs: 5000 };

const COLUMNS: Column<OutsideJob>[] = [
  { id: 'command', header: 'Command', width: 160, grow: 3, mono: true, value: ({ command }) => command },
  { id: 'user', header: 'User', width: 112, value: ({ user }) => user },
  {
    id: 'host',
    header: 'Node',
    width: 104,
    value: ({ host }) => host,
    cell: (row) => <Link onClick={() => navigateFrom(row, 'nodes', row.host, row.lead.id)}>{row.host}</Link>,
  },
  { id: 'job', header: 'Beside job', width: 104, value: ({ job }) => job },
  figureColumn(
    { id: 'processCount', header: 'Processes', width: 90 },
    (row) => row.processCount,
    formatCount,
  ),
  figureColumn(
    { id: 'cpuPercent', header: 'CPU', width: 70, sortKey: 'P' },
    (row) => row.holdings.cpuPercent,
    formatPercent,
  ),
  figureColumn(
    { id: 'rssBytes', header: 'Memory', width: 84, sortKey: 'M' },
    (row) => row.holdings.rssBytes,
    formatBytes,
  ),
  figureColumn({ id: 'gpus', header: 'GPUs', width: 64 }, (row) => row.holdings.gpus, formatCount),
];

export function OutsideJobsNotice({ onShow }: { onShow: () => void }): ReactElement | null {
  const [first, ...others] = useQuery('rogues.outsideJobs', {}, EVERY).data ?? [];
  if (!first) return null;
  return (
    <Callout icon={Info} tone="neutral" action={<Button onClick={onShow}>Show</Button>}>
      Not rogue: {printable(describeOutsideJob(first))}
      {others.length > 0 && `, and ${formatCount(others.length)} more like it`}.
    </Callout>
  );
}

export function OutsideJobsTable(): ReactElement {
  const columns = useClusterColumn(COLUMNS);
  return (
    <Loaded query={useQuery('rogues.outsideJobs', {}, EVERY)}>
      {(rows) => (
        <DataTable
          label="Outside job limits"
          rows={rows}
          columns={columns}
          rowId={({ cluster, host, user }) => JSON.stringify([cluster, host, user])}
          primary
          filterable
          empty={
            <EmptyState title="Nobody works outside their job's limits">
              What a user runs on a node beside their job, as through ssh, is listed here.
            </EmptyState>
          }
        />
      )}
    </Loaded>
  );
}
