import { SearchX } from 'lucide-react';
import { type ReactElement, useCallback, useMemo, useState } from 'react';
import { allPages } from '../../../client/all-pages';
import { call } from '../../../client/bridge';
import { prefetch, useQuery } from '../../../client/use-query';
import { useCommands } from '../../../state/commands';
import { useSelection } from '../../../state/navigation';
import { Checkbox, FilterInput, Segmented } from '../../../ui/fields';
import { EmptyState } from '../../../ui/states';
import type { Sort } from '../../../ui/table/column';
import { engineOrderOf } from '../../../ui/table/process-columns';
import { FIRST_PAGE, useRowWindow } from '../../../ui/table/use-row-window';
import { ProcessTable } from '../../processes/process-table';
import type { Obstacle } from '../../reap/obstacle';
import { treeColumns } from './tree-columns';

const LAYOUTS = [
  { value: 'tree', label: 'Tree' },
  { value: 'flat', label: 'Flat' },
] as const;

/** The column that shows an order of CPU or memory differs between the layouts. */
const COUNTERPARTS: Record<string, string> = {
  cpuPercent: 'subtreeCpuPercent',
  subtreeCpuPercent: 'cpuPercent',
  rssBytes: 'subtreeRssBytes',
  subtreeRssBytes: 'rssBytes',
};

const FIRST_CHOICE = { layout: 'tree', query: '', kernelThreads: false } as const;
const FIRST_SORT: Sort = { column: 'pid', descending: false };

/** The rows that the table opens with, so that they need not wait for the rest of the screen. */
export function prefetchProcesses(host: string): void {
  const choice = { host, ...FIRST_CHOICE, ...engineOrderOf(FIRST_SORT) };
  prefetch('processes.rows', { ...choice, collapsed: [], ...FIRST_PAGE });
}

export function NodeProcesses({ host, obstacle }: { host: string; obstacle: Obstacle | null }): ReactElement {
  const [layout, setLayout] = useState<'tree' | 'flat'>(FIRST_CHOICE.layout);
  const [sort, setSort] = useState(FIRST_SORT);
  const [query, setQuery] = useState<string>(FIRST_CHOICE.query);
  const [kernelThreads, setKernelThreads] = useState<boolean>(FIRST_CHOICE.kernelThreads);
  const [collapsed, setCollapsed] = useState<string[]>([]);
  const selectedId = useSelection();
  const [arrivedAt] = useState(selectedId);

  const choice = { host, layout, query, kernelThreads, ...engineOrderOf(sort) };
  const rows = useRowWindow('processes.rows', { ...choice, collapsed });
  const located = useQuery(
    'processes.rows',
    { host, locate: arrivedAt ?? '', limit: 0 },
    { intervalMs: false, enabled: arrivedAt !== null },
  );

  const toggle = useCallback(
    (id: string) =>
      setCollapsed((ids) => (ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id])),
    [],
  );
  function fold(closed: boolean): void {
    const row = rows.data?.rows.find(({ id }) => id === selectedId);
    if (row?.expandable && collapsed.includes(row.id) !== closed) toggle(row.id);
  }
  function changeLayout(next: 'tree' | 'flat'): void {
    if (next !== layout) setSort({ ...sort, column: COUNTERPARTS[sort.column] ?? sort.column });
    setLayout(next);
  }
  useCommands('Table', [
    {
      id: 'tree.layout',
      title: 'Tree or flat list',
      keys: ['t', 'F5'],
      run: () => changeLayout(layout === 'tree' ? 'flat' : 'tree'),
    },
    { id: 'tree.expand', title: 'Unfold', keys: ['l', 'ArrowRight'], keyOnly: true, run: () => fold(false) },
    { id: 'tree.collapse', title: 'Fold', keys: ['h', 'ArrowLeft'], keyOnly: true, run: () => fold(true) },
  ]);

  return (
    <ProcessTable
      page={rows}
      reveal={rows.data && located.data?.located}
      listing={JSON.stringify(choice)}
      arrangement={collapsed.join()}
      columns={useMemo(() => treeColumns(layout, toggle), [layout, toggle])}
      obstacleOn={useCallback(() => obstacle, [obstacle])}
      sorting={{ sort, onSort: setSort }}
      ordered={layout === 'tree'}
      onOpen={({ id, expandable }) => expandable && toggle(id)}
      allRows={() => allPages((each) => call('processes.rows', { ...choice, ...each }))}
      toolbar={
        <>
          <FilterInput
            label="Filter processes"
            placeholder="Filter: verdict:rogue python"
            value={query}
            onChange={setQuery}
          />
          <Segmented label="Layout" value={layout} options={LAYOUTS} onChange={changeLayout} />
          <Checkbox checked={kernelThreads} onChange={setKernelThreads}>
            Kernel threads
          </Checkbox>
        </>
      }
      empty={
        rows.data === null ? (
          <EmptyState title="There is no sample of this node">
            Its processes appear once it answers. If it does not, run the doctor.
          </EmptyState>
        ) : (
          <EmptyState icon={SearchX} title="No process matches the filter">
            Try fewer terms, or press Esc in the filter to clear it.
          </EmptyState>
        )
      }
    />
  );
}
