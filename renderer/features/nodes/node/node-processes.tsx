import { SearchX } from 'lucide-react';
import { type ReactElement, useCallback, useEffect, useMemo, useState } from 'react';
import { allRows } from '../../../client/all-rows';
import { call } from '../../../client/bridge';
import { prefetch, useQuery } from '../../../client/use-query';
import { setChoices, useChoice, useText } from '../../../state/choices';
import { useCommands } from '../../../state/commands';
import { useSelection } from '../../../state/navigation';
import { Checkbox, FilterInput, Segmented } from '../../../ui/fields';
import { EmptyState } from '../../../ui/states';
import type { Sort } from '../../../ui/table/column';
import { engineOrderOf } from '../../../ui/table/process-columns';
import { FIRST_PAGE, useRowWindow } from '../../../ui/table/use-row-window';
import { useSort } from '../../../ui/table/use-sort';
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
  const [layout, setLayout] = useChoice('layout', LAYOUTS);
  const [sort, setSort] = useSort('sort', FIRST_SORT);
  const [query, setQuery] = useText('q');
  const [kernel, setKernel] = useChoice('kernel', ['no', 'yes']);
  const kernelThreads = kernel === 'yes';
  const [collapsed, setCollapsed] = useState<string[]>([]);
  const selectedId = useSelection();
  const [arrivedAt] = useState(selectedId);

  const choice = { host, layout, query, kernelThreads, ...engineOrderOf(sort) };
  const [sought] = useState({ ...choice, locate: arrivedAt ?? 'rogue', limit: 0 });
  const rows = useRowWindow('processes.rows', { ...choice, collapsed });
  const located = useQuery('processes.rows', sought, { intervalMs: false });
  const isMissing = located.data?.located === null && arrivedAt !== null;
  // A search finds kernel threads too.
  const amongAll = useQuery(
    'processes.rows',
    { ...sought, kernelThreads: true },
    { intervalMs: false, enabled: isMissing },
  );
  const ofKernel = isMissing ? (amongAll.data?.located ?? null) : null;
  useEffect(() => {
    if (ofKernel !== null) setChoices({ kernel: 'yes' });
  }, [ofKernel]);
  const place = located.data?.located ?? ofKernel;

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
      keys: ['t'],
      run: () => changeLayout(layout === 'tree' ? 'flat' : 'tree'),
    },
    { id: 'tree.expand', title: 'Unfold', keys: ['l', 'ArrowRight'], keyOnly: true, run: () => fold(false) },
    { id: 'tree.collapse', title: 'Fold', keys: ['h', 'ArrowLeft'], keyOnly: true, run: () => fold(true) },
  ]);

  return (
    <ProcessTable
      page={rows}
      reveal={place !== null && place < (rows.data?.total ?? 0) ? place : null}
      listing={JSON.stringify(choice)}
      arrangement={collapsed.join()}
      columns={useMemo(() => treeColumns(layout, toggle), [layout, toggle])}
      obstacleOn={useCallback(() => obstacle, [obstacle])}
      sorting={{ sort, onSort: setSort }}
      ordered={layout === 'tree'}
      onOpen={({ id, expandable }) => expandable && toggle(id)}
      allRows={() => allRows((each) => call('processes.rows', { ...choice, ...each }))}
      toolbar={
        <>
          <FilterInput
            label="Filter processes"
            placeholder="Filter: verdict:rogue python"
            value={query}
            onChange={setQuery}
          />
          <Segmented label="Layout" value={layout} options={LAYOUTS} onChange={changeLayout} />
          <Checkbox checked={kernelThreads} onChange={(shown) => setKernel(shown ? 'yes' : 'no')}>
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
