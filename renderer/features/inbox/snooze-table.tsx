import { BellOff } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Snooze } from '../../../shared/contract/rogues';
import { formatDateTime } from '../../../shared/format';
import { useQuery } from '../../client/use-query';
import { ActionButton } from '../../ui/action-button';
import { EmptyState, Loaded } from '../../ui/states';
import { useClusterColumn } from '../../ui/table/cluster-column';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';

const COLUMNS: Column<Snooze>[] = [
  { id: 'command', header: 'Command', width: 200, grow: 2, mono: true, value: ({ command }) => command },
  { id: 'user', header: 'User', width: 120, value: ({ user }) => user },
  { id: 'hosts', header: 'Nodes', width: 120, value: ({ hosts }) => hosts?.join(', ') ?? 'All' },
  { id: 'until', header: 'Until', width: 156, value: ({ until }) => formatDateTime(until) },
  { id: 'operator', header: 'Snoozed by', width: 120, value: ({ operator }) => operator },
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

export function SnoozeTable(): ReactElement {
  const columns = useClusterColumn(COLUMNS);
  return (
    <Loaded query={useQuery('rogues.snoozes', {})}>
      {(snoozes) => (
        <DataTable
          label="Snoozes"
          rows={snoozes}
          columns={columns}
          rowId={({ id }) => id}
          primary
          filterable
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
