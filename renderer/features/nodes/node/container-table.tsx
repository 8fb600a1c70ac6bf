import type { ReactElement } from 'react';
import { describeStarter } from '../../../../shared/container';
import {
  formatBytes,
  formatCount,
  formatDecimal,
  formatDuration,
  formatPercent,
} from '../../../../shared/format';
import { select, useSelection } from '../../../state/navigation';
import { Button } from '../../../ui/button';
import { EmptyState } from '../../../ui/states';
import type { Column } from '../../../ui/table/column';
import { DataTable } from '../../../ui/table/data-table';
import { figureColumn } from '../../../ui/table/figure-column';
import { type Container, SOURCE_NAMES } from './container-lines';

type FigureKey = {
  [Key in keyof Container]-?: Container[Key] extends number | null ? Key : never;
}[keyof Container];

function figure(
  id: FigureKey,
  header: string,
  width: number,
  format: (value: number | null) => string,
  sortKey?: string,
): Column<Container> {
  return figureColumn<Container>({ id, header, width, sortKey }, (container) => container[id], format);
}

function describeSources({ sources: { cpu, memory, swap } }: Container): string {
  if (cpu === memory && memory === swap) return SOURCE_NAMES[cpu];
  return `CPU ${SOURCE_NAMES[cpu]}, memory ${SOURCE_NAMES[memory]}, swap ${SOURCE_NAMES[swap]}`;
}

const EXPORTED: FigureKey[] = [
  'cpuSeconds',
  'userSeconds',
  'systemSeconds',
  'cacheBytes',
  'virtualBytes',
  'majorFaults',
];

const COLUMNS: Column<Container>[] = [
  { id: 'name', header: 'Container', width: 130, grow: 8, value: ({ name }) => name },
  { id: 'kind', header: 'Kind', width: 84, value: ({ kind }) => kind },
  { id: 'starter', header: 'Started by', width: 130, wideOnly: true, value: describeStarter },
  figure('processCount', 'Procs', 64, formatCount),
  figure('cpuPercent', 'CPU', 70, formatPercent, 'P'),
  figure('cpuLimitCores', 'Core limit', 86, formatDecimal),
  figure('throttledSeconds', 'Throttled', 86, formatDuration),
  figure('memoryBytes', 'Memory', 84, formatBytes, 'M'),
  figure('memoryLimitBytes', 'Limit', 76, formatBytes),
  figure('swapBytes', 'Swap', 76, formatBytes),
  figure('oomKills', 'OOM kills', 86, formatCount),
  { id: 'sources', header: 'Source', width: 110, grow: 2, value: describeSources },
  ...EXPORTED.map((id) => ({ ...figure(id, id, 0, formatCount), hidden: true })),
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
            <span className="grow truncate">
              {selected.starter && `Started by ${describeStarter(selected)}. `}CPU time{' '}
              {formatDuration(selected.cpuSeconds)} (user {formatDuration(selected.userSeconds)}, system{' '}
              {formatDuration(selected.systemSeconds)}); page cache {formatBytes(selected.cacheBytes)};
              virtual {formatBytes(selected.virtualBytes)}; major faults {formatCount(selected.majorFaults)}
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
