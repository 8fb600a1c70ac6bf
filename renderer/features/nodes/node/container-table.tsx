import type { ReactElement } from 'react';
import { describeStarter } from '../../../../shared/container';
import { CONTAINER_FIGURES } from '../../../../shared/figures';
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatByteRate,
  formatPercent,
} from '../../../../shared/format';
import { worstStall } from '../../../../shared/node-health';
import { select, useSelection } from '../../../state/navigation';
import { Button } from '../../../ui/button';
import { EmptyState } from '../../../ui/states';
import type { Column } from '../../../ui/table/column';
import { DataTable } from '../../../ui/table/data-table';
import { declaredColumns } from '../../../ui/table/declared-columns';
import { figureColumn } from '../../../ui/table/figure-column';
import { type Container, SOURCE_NAMES } from './container-lines';

function describeSources({ sources: { cpu, memory, swap } }: Container): string {
  if (cpu === memory && memory === swap) return SOURCE_NAMES[cpu];
  return `CPU ${SOURCE_NAMES[cpu]}, memory ${SOURCE_NAMES[memory]}, swap ${SOURCE_NAMES[swap]}`;
}

const FIGURES = declaredColumns(CONTAINER_FIGURES, (container: Container, name) => container[name]);

const FOR_WIDE_WINDOWS = new Set(['diskBytesPerSecond', 'gpuPercent']);

const COLUMNS: Column<Container>[] = [
  { id: 'name', header: 'Container', width: 130, grow: 8, value: ({ name }) => name },
  { id: 'kind', header: 'Kind', width: 84, value: ({ kind }) => kind },
  { id: 'starter', header: 'Started by', width: 130, wideOnly: true, value: describeStarter },
  ...FIGURES.filter(({ hidden }) => !hidden).map((column) => ({
    ...column,
    wideOnly: FOR_WIDE_WINDOWS.has(column.id),
  })),
  figureColumn(
    { id: 'stallPercent', header: 'Waiting', width: 76 },
    (each) => worstStall(each.cpuStallPercent, each.memoryStallPercent, each.ioStallPercent),
    formatPercent,
  ),
  { id: 'sources', header: 'Source', width: 110, grow: 2, value: describeSources },
  ...FIGURES.filter(({ hidden }) => hidden),
];

export function ContainerTable({ containers }: { containers: readonly Container[] }): ReactElement {
  const selectedId = useSelection();
  const selected = containers.find(({ id }) => id === selectedId);
  return (
    <DataTable
      label="Containers"
      rows={containers}
      columns={COLUMNS}
      rowId={({ id }) => id}
      defaultSort={{ column: 'cpuPercent', descending: true }}
      primary
      filterable
      selection={{ id: selectedId, onSelect: select }}
      footer={
        selected ? (
          <>
            <span className="grow">
              {selected.starter && `Started by ${describeStarter(selected)}. `}CPU time{' '}
              {formatDuration(selected.cpuSeconds)} (user {formatDuration(selected.userSeconds)}, system{' '}
              {formatDuration(selected.systemSeconds)}); page cache {formatBytes(selected.cacheBytes)};
              virtual {formatBytes(selected.virtualBytes)}; major faults {formatCount(selected.majorFaults)}.
              Waits for CPU {formatPercent(selected.cpuStallPercent)}, memory{' '}
              {formatPercent(selected.memoryStallPercent)}, I/O {formatPercent(selected.ioStallPercent)}; disk{' '}
              {formatByteRate(selected.diskBytesPerSecond)}; GPU {formatPercent(selected.gpuPercent)}
            </span>
            <Button small onClick={() => select(null)}>
              Chart the busiest
            </Button>
          </>
        ) : (
          'Select a container to chart it alone, against its limits.'
        )
      }
      empty={
        <EmptyState title="No job, container or service runs here">
          Each appears as soon as it has a process.
        </EmptyState>
      }
    />
  );
}
