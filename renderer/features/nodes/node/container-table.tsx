import type { ReactElement } from 'react';
import { describeStarter } from '../../../../shared/container';
import { CONTAINER_FIGURES } from '../../../../shared/figures';
import { formatBytes, formatCount, formatDuration } from '../../../../shared/format';
import { select, useSelection } from '../../../state/navigation';
import { Button } from '../../../ui/button';
import { EmptyState } from '../../../ui/states';
import type { Column } from '../../../ui/table/column';
import { DataTable } from '../../../ui/table/data-table';
import { declaredColumns } from '../../../ui/table/declared-columns';
import { type Container, SOURCE_NAMES } from './container-lines';

function describeSources({ sources: { cpu, memory, swap } }: Container): string {
  if (cpu === memory && memory === swap) return SOURCE_NAMES[cpu];
  return `CPU ${SOURCE_NAMES[cpu]}, memory ${SOURCE_NAMES[memory]}, swap ${SOURCE_NAMES[swap]}`;
}

const FIGURES = declaredColumns(CONTAINER_FIGURES, (container: Container, name) => container[name]);

const COLUMNS: Column<Container>[] = [
  { id: 'name', header: 'Container', width: 130, grow: 8, value: ({ name }) => name },
  { id: 'kind', header: 'Kind', width: 84, value: ({ kind }) => kind },
  { id: 'starter', header: 'Started by', width: 130, wideOnly: true, value: describeStarter },
  ...FIGURES.filter(({ hidden }) => !hidden),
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
