import type { ReactElement } from 'react';
import type { QueueView } from '../../../shared/contract/dashboard';
import { formatBytes, formatCount, formatDecimal, formatPercent } from '../../../shared/format';
import { Meter } from '../../ui/stat';
import { EmptyState } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { figureColumn } from '../../ui/table/figure-column';
import { TrackButton } from './track-button';
import { useTracking } from './tracking';

const nameOf = ({ name }: QueueView): string => name;

function figure(
  id: string,
  header: string,
  value: (queue: QueueView) => number | null | undefined,
  format = formatCount,
): Column<QueueView> {
  const width = 36 + 6.5 * header.length;
  return { ...figureColumn({ id, header, width }, (queue) => value(queue) ?? null, format), grow: 1 };
}

/** YARN's queues are paths that differ only at their ends, so the column fits the longest. */
function nameColumn(queues: QueueView[]): Column<QueueView> {
  const longest = queues.reduce((most, { name }) => Math.max(most, name.length), 10);
  return { id: 'name', header: 'Queue', width: Math.min(320, 30 + 7 * longest), grow: 1, value: nameOf };
}

const COLUMNS: Column<QueueView>[] = [
  figure('runningJobs', 'Running', (queue) => queue.runningJobs),
  figure('pendingJobs', 'Pending', (queue) => queue.pendingJobs),
  {
    ...figure('allocatedCores', 'Allocated cores', (queue) => queue.allocated.cores),
    width: 196,
    cell: ({ allocated, maxShare }) => (
      <Meter value={allocated.cores} max={maxShare?.cores ?? null}>
        {formatCount(allocated.cores)} <span className="muted">/ {formatCount(maxShare?.cores ?? null)}</span>
      </Meter>
    ),
  },
  figure('usedCores', 'Used cores', (queue) => queue.usedCores, formatDecimal),
  figure('demandCores', 'Demand', (queue) => queue.demand?.cores),
  figure('allocatedBytes', 'Allocated memory', (queue) => queue.allocated.memoryBytes, formatBytes),
  figure('usedBytes', 'Used memory', (queue) => queue.usedBytes, formatBytes),
  figure('capacityPercent', 'Capacity', (queue) => queue.capacityPercent, formatPercent),
  figure('headroomBytes', 'Headroom', (queue) => queue.headroom?.memoryBytes, formatBytes),
  figure('maxAllocationBytes', 'Largest grant', (queue) => queue.maxAllocation?.memoryBytes, formatBytes),
  {
    id: 'track',
    header: 'Track',
    width: 100,
    cell: ({ name }) => <TrackButton small item={{ kind: 'queue', subject: name }} />,
  },
];

export function QueueTable({ queues }: { queues: QueueView[] }): ReactElement {
  const { toggle } = useTracking();
  const reported = COLUMNS.filter(({ value }) => !value || queues.some((queue) => value(queue) !== null));
  return (
    <DataTable
      label="Queues"
      toolbar={<h2>Queues now</h2>}
      rows={queues}
      columns={[nameColumn(queues), ...reported]}
      rowId={nameOf}
      onOpen={({ name }) => toggle({ kind: 'queue', subject: name })}
      primary
      maxRows={10}
      empty={<EmptyState title="No queues are reported">They appear when the scheduler answers.</EmptyState>}
    />
  );
}
