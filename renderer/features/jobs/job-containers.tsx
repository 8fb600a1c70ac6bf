import type { ReactElement } from 'react';
import type { JobDetail } from '../../../shared/contract/dashboard';
import { formatBytes, formatCount, formatDuration } from '../../../shared/format';
import { navigate } from '../../state/navigation';
import { EmptyState } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { figureColumn } from '../../ui/table/figure-column';
import { linkColumn } from '../../ui/table/link-column';
import { usageColumns } from './usage-columns';

type Container = JobDetail['containers'][number];

const idOf = ({ host, id }: Container): string => `${host} ${id}`;
const openNode = ({ host }: Container): void => navigate('nodes', host);

const COLUMNS: Column<Container>[] = [
  linkColumn({ id: 'host', header: 'Node', width: 80 }, ({ host }) => host, openNode),
  { id: 'name', header: 'Container', width: 84, grow: 2, value: ({ name }) => name },
  ...usageColumns<Container>(
    'Cores',
    ({ cpuPercent }) => cpuPercent && cpuPercent / 100,
    (row) => row.cpuLimitCores,
  ),
  ...usageColumns<Container>(
    'Bytes',
    (row) => row.memoryBytes,
    (row) => row.memoryLimitBytes,
  ),
  figureColumn(
    { id: 'throttledSeconds', header: 'Throttled', width: 88 },
    (row) => row.throttledSeconds,
    formatDuration,
  ),
  figureColumn({ id: 'oomKills', header: 'OOM kills', width: 88 }, (row) => row.oomKills, formatCount),
  figureColumn({ id: 'swapBytes', header: 'Swap', width: 80 }, (row) => row.swapBytes, formatBytes),
  figureColumn(
    { id: 'majorFaults', header: 'Major faults', width: 104 },
    (row) => row.majorFaults,
    formatCount,
  ),
  {
    id: 'source',
    header: 'Source',
    width: 88,
    roomyOnly: true,
    value: ({ sources }) => [...new Set(Object.values(sources))].join(', '),
  },
];

export function JobContainers({ job }: { job: JobDetail }): ReactElement {
  return (
    <DataTable
      label="Containers"
      toolbar={
        <>
          <h2>Containers</h2>
          <span className="muted small">against their limits</span>
        </>
      }
      rows={job.containers}
      columns={COLUMNS}
      rowId={idOf}
      onOpen={openNode}
      defaultSort={{ column: 'host', descending: false }}
      primary
      maxRows={12}
      empty={
        <EmptyState title="No container of this job is on a live node">
          {job.phase === 'live'
            ? 'The scheduler may keep no cgroup for its jobs. Open one of its nodes to see its processes.'
            : 'A job has containers while it runs.'}
        </EmptyState>
      }
    />
  );
}
