import type { ReactElement } from 'react';
import type { ReapResult } from '../../../shared/contract/reap';
import { EmptyState } from '../../ui/states';
import { useClusterColumn } from '../../ui/table/cluster-column';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { OutcomeBadge, tally } from './outcome-badge';

const COLUMNS: Column<ReapResult>[] = [
  { id: 'host', header: 'Node', width: 100, value: ({ host }) => host },
  { id: 'pid', header: 'PID', width: 76, numeric: true, value: ({ pid }) => pid },
  { id: 'user', header: 'User', width: 110, value: ({ user }) => user },
  {
    id: 'args',
    header: 'Command',
    width: 140,
    phoneWidth: 90,
    grow: 2,
    value: ({ args }) => args,
    mono: true,
  },
  {
    id: 'outcome',
    header: 'Outcome',
    width: 126,
    phoneWidth: 110,
    value: ({ outcome }) => outcome,
    cell: ({ outcome }) => <OutcomeBadge outcome={outcome} />,
  },
  { id: 'detail', header: 'Why', width: 140, phoneWidth: 100, grow: 3, value: ({ detail }) => detail },
];

export function ResultTable({
  label,
  results,
  maxRows,
}: {
  label: string;
  results: ReapResult[];
  maxRows: number;
}): ReactElement {
  const columns = useClusterColumn(COLUMNS);
  return (
    <DataTable
      label={label}
      rows={results}
      columns={columns}
      rowId={({ id }) => id}
      maxRows={maxRows}
      toolbar={
        <>
          <h2>{label}</h2>
          {tally(results).map((entry) => (
            <OutcomeBadge key={entry.outcome} {...entry} />
          ))}
        </>
      }
      empty={
        <EmptyState title="No process was affected">
          They had all ended by the time of the request.
        </EmptyState>
      }
    />
  );
}
