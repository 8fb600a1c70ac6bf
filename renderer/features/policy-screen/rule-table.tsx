import type { ReactElement } from 'react';
import type { RuleOutlook } from '../../../shared/contract/enforcement';
import type { PolicyEdit, PolicyEntries } from '../../../shared/contract/policy';
import { useQuery } from '../../client/use-query';
import { navigate } from '../../state/navigation';
import { Link } from '../../ui/button';
import { EmptyState } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { describeTakes } from '../policy/outlook-table';
import { PolicyEditDialog } from '../policy/policy-edit-dialog';
import { EditButton } from './edit-button';
import { describeAction, describeConditions, RuleDialog } from './rule-dialog';
import { StarterDialog } from './starter-dialog';

type Row = PolicyEntries['rules'][number] & { isLast: boolean; outlook: RuleOutlook[] | undefined };

function Buttons({ row }: { row: Row }): ReactElement {
  const { item, name, isLast } = row;
  const dialog = (verb: string, edit: PolicyEdit): ReactElement => (
    <PolicyEditDialog title={`${verb} ${name}`} edit={edit} />
  );
  return (
    <>
      <EditButton disabled={item.index === 0} dialog={dialog('Move up', { kind: 'move', item, by: -1 })}>
        Up
      </EditButton>
      <EditButton disabled={isLast} dialog={dialog('Move down', { kind: 'move', item, by: 1 })}>
        Down
      </EditButton>
      <EditButton dialog={<RuleDialog listed={row} />}>Edit…</EditButton>
      <EditButton dialog={dialog('Remove', { kind: 'remove', item })}>Remove…</EditButton>
    </>
  );
}

const COLUMNS: Column<Row>[] = (
  [
    { id: 'name', header: 'Rule', width: 100, grow: 1, value: ({ name }) => name },
    {
      id: 'conditions',
      header: 'Matches',
      width: 120,
      grow: 3,
      value: ({ rule }) => describeConditions(rule),
    },
    {
      id: 'action',
      header: 'Action',
      width: 150,
      value: ({ rule }) => describeAction(rule),
    },
    {
      id: 'takes',
      header: 'Would take now',
      width: 176,
      value: ({ outlook }) => (outlook ? describeTakes(outlook) : null),
    },
    {
      id: 'edit',
      header: 'Edit',
      width: 250,
      numeric: true,
      cell: (row, gone) => !gone && <Buttons row={row} />,
    },
  ] satisfies Column<Row>[]
).map((column) => ({ ...column, sortable: false }));

export function RuleTable({ rules }: Pick<PolicyEntries, 'rules'>): ReactElement {
  const outlook = useQuery('enforcement.outlook', {}, { intervalMs: 2000 }).data;
  const rows = rules.map((rule, index) => ({
    ...rule,
    isLast: index === rules.length - 1,
    outlook: outlook?.filter((tree) => tree.rule === index),
  }));
  return (
    <DataTable
      label="Rules"
      rows={rows}
      columns={COLUMNS}
      rowId={({ item }) => String(item.index)}
      maxRows={10}
      toolbar={
        <>
          <h2 className="grow">Rules</h2>
          <EditButton dialog={<StarterDialog />}>Starter policies…</EditButton>
          <EditButton dialog={<RuleDialog />}>Add a rule…</EditButton>
        </>
      }
      footer={
        <>
          The first that matches decides.{' '}
          <Link onClick={() => navigate('enforcement')}>Switch them on or off</Link>
        </>
      }
      empty={
        <EmptyState tone="accent" title="There are no rules">
          Add one, or a starter policy. Unless you say otherwise, rules only record what they would do.
        </EmptyState>
      }
    />
  );
}
