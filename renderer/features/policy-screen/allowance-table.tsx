import type { ReactElement } from 'react';
import type { Allowance, PolicyList } from '../../../shared/contract/policy';
import { formatDateTime, plural } from '../../../shared/format';
import { EmptyState } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { PolicyEditDialog } from '../policy/policy-edit-dialog';
import { AddAllowanceDialog } from './add-allowance-dialog';
import { EditButton } from './edit-button';

const KINDS: Partial<Record<PolicyList, string>> = {
  'exempt.users': 'Exempt user',
  'exempt.groups': 'Exempt group',
  'exempt.commands': 'Exempt command',
  'exempt.where': 'Exempt search',
  reservations: 'Reservation',
  'loginNodes.hosts': 'Login nodes',
};

const minuteOf = (at: number): string => formatDateTime(at).slice(0, 16);

function describeTerms({ item, hosts, from, until }: Allowance): string {
  if (item.list !== 'reservations') return '';
  const end = until === null ? [] : [`${until < Date.now() ? 'ended' : 'until'} ${minuteOf(until)}`];
  return [hosts ?? 'Every node', ...(from === null ? [] : [`from ${minuteOf(from)}`]), ...end].join(', ');
}

const COLUMNS: Column<Allowance>[] = [
  { id: 'kind', header: 'Kind', width: 128, value: ({ item }) => KINDS[item.list] ?? null },
  { id: 'subject', header: 'For', width: 110, grow: 5, value: ({ subject }) => subject },
  { id: 'terms', header: 'Where and when', width: 130, grow: 4, value: describeTerms },
  {
    id: 'added',
    header: 'Added by',
    width: 130,
    grow: 3,
    value: ({ added }) =>
      added ? `${added.by === 'unknown' ? 'By hand' : added.by}, ${minuteOf(added.at)}` : 'Not recorded',
  },
  {
    id: 'matches',
    header: 'Matches now',
    width: 130,
    grow: 3,
    value: ({ matches: { processCount, hosts } }) =>
      processCount === 0 ? 'Nothing' : `${plural(processCount, 'process')} on ${hosts}`,
  },
  { id: 'line', header: 'Line', width: 56, numeric: true, value: ({ line }) => line },
  {
    id: 'remove',
    header: 'Remove',
    width: 92,
    numeric: true,
    cell: ({ item, name, subject }, gone) =>
      !gone && (
        <EditButton
          dialog={<PolicyEditDialog title={`Remove ${subject}`} edit={{ kind: 'remove', item, name }} />}
        >
          Remove…
        </EditButton>
      ),
  },
];

export function AllowanceTable({ allowances }: { allowances: readonly Allowance[] }): ReactElement {
  return (
    <DataTable
      label="Exemptions and reservations"
      rows={allowances}
      columns={COLUMNS}
      rowId={({ item, subject }) => `${item.list} ${item.index} ${subject}`}
      primary
      filterable={allowances.length > 8}
      maxRows={12}
      toolbar={
        <>
          <h2 className="grow truncate">Exemptions, reservations and login nodes</h2>
          <EditButton dialog={<AddAllowanceDialog />}>Add…</EditButton>
        </>
      }
      empty={
        <EmptyState tone="accent" title="The policy has none">
          Add one here, or select a rogue and press x.
        </EmptyState>
      }
    />
  );
}
