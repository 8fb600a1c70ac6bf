import { BellOff } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Snooze } from '../../../shared/contract/rogues';
import { formatDateTime } from '../../../shared/format';
import { qualified } from '../../../shared/in-cluster';
import { useQuery } from '../../client/use-query';
import { ActionButton } from '../../ui/action-button';
import { EmptyState, Loaded } from '../../ui/states';
import { useClusterColumn } from '../../ui/table/cluster-column';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';

const COLUMNS: Column<Snooze & { treeCount: number | null }>[] = [
  { id: 'command', header: 'Command', width: 130, grow: 2, mono: true, value: ({ command }) => command },
  { id: 'user', header: 'User', width: 120, value: ({ user }) => user },
  { id: 'hosts', header: 'Nodes', width: 80, value: ({ hosts }) => hosts?.join(', ') ?? 'All' },
  { id: 'until', header: 'Until', width: 156, value: ({ until }) => formatDateTime(until) },
  { id: 'operator', header: 'Snoozed by', width: 120, value: ({ operator }) => operator },
  { id: 'treeCount', header: 'Trees now', width: 90, numeric: true, value: ({ treeCount }) => treeCount },
  { id: 'note', header: 'Note', width: 120, grow: 2, value: ({ note }) => note },
  {
    id: 'end',
    header: 'End',
    width: 110,
    numeric: true,
    cell: ({ id }, gone) =>
      !gone && (
        <ActionButton route="rogues.unsnooze" input={{ id }}>
          End snooze
        </ActionButton>
      ),
  },
];

/** With `maxRows` it is one table among others. */
export function SnoozeTable({ maxRows }: { maxRows?: number }): ReactElement {
  const columns = useClusterColumn(COLUMNS);
  const trees = useQuery('rogues.trees', { snoozed: 'only', limit: 10_000 }, { intervalMs: 3000 }).data?.rows;
  const countFor = ({ id }: Snooze): number | null =>
    trees?.filter(
      ({ cluster, snooze }) => snooze && id === (cluster ? qualified(cluster, snooze.id) : snooze.id),
    ).length ?? null;
  return (
    <Loaded query={useQuery('rogues.snoozes', {})}>
      {(snoozes) => (
        <DataTable
          label="Snoozes"
          rows={snoozes.map((snooze) => ({ ...snooze, treeCount: countFor(snooze) }))}
          columns={columns}
          rowId={({ id }) => id}
          primary={maxRows === undefined}
          filterable={maxRows === undefined}
          maxRows={maxRows}
          toolbar={maxRows && <h2>Snoozes</h2>}
          empty={
            <EmptyState icon={BellOff} title="Nothing is snoozed">
              Select a rogue in the inbox and press s to set it aside for a while.
            </EmptyState>
          }
        />
      )}
    </Loaded>
  );
}
