import type { ReactElement } from 'react';
import { formatBytes, formatCount, formatDateTime } from '../../../../shared/format';
import type { Job } from '../../../../shared/scheduler';
import { navigate } from '../../../state/navigation';
import { EmptyState } from '../../../ui/states';
import type { Column } from '../../../ui/table/column';
import { DataTable } from '../../../ui/table/data-table';
import { figureColumn } from '../../../ui/table/figure-column';
import { linkColumn } from '../../../ui/table/link-column';

const open = ({ id }: Job): void => navigate('jobs', id);

const COLUMNS: Column<Job>[] = [
  linkColumn({ id: 'id', header: 'Job', width: 110 }, ({ id }) => id, open),
  { id: 'name', header: 'Name', width: 130, grow: 2, value: ({ name }) => name },
  { id: 'user', header: 'User', width: 120, value: ({ user }) => user },
  { id: 'queue', header: 'Queue', width: 100, value: ({ queue }) => queue },
  { id: 'state', header: 'State', width: 110, value: ({ state }) => state },
  { id: 'startedAt', header: 'Started', width: 156, value: ({ startedAt }) => formatDateTime(startedAt) },
  figureColumn({ id: 'nodes', header: 'Nodes', width: 72 }, ({ nodes }) => nodes.length, formatCount),
  figureColumn({ id: 'cores', header: 'Cores', width: 72 }, ({ allocated }) => allocated.cores, formatCount),
  figureColumn(
    { id: 'memoryBytes', header: 'Memory', width: 88 },
    ({ allocated }) => allocated.memoryBytes,
    formatBytes,
  ),
];

export function JobTable({ jobs }: { jobs: readonly Job[] }): ReactElement {
  return (
    <DataTable
      label="Jobs"
      rows={jobs}
      columns={COLUMNS}
      rowId={({ id }) => id}
      primary
      filterable
      onOpen={open}
      footer="Nodes, cores and memory are what the whole job was granted."
      empty={
        <EmptyState title="No scheduler has a job on this node">
          A user who runs something here needs a reservation or an exemption.
        </EmptyState>
      }
    />
  );
}
