import type { ReactElement } from 'react';
import type { ReapPlan } from '../../../shared/contract/reap';
import { plural } from '../../../shared/format';
import { placeOf } from '../../../shared/in-cluster';
import type { ProcessView } from '../../../shared/process';
import { Callout, EmptyState } from '../../ui/states';
import { useClusterColumn } from '../../ui/table/cluster-column';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { PROCESS_COLUMNS, PROCESS_FIGURE_COLUMNS } from '../../ui/table/process-columns';
import { ResultTable } from './result-table';

const { host, pid, user, verdict, command, evidence } = PROCESS_COLUMNS;
const COLUMNS: Column<ReapPlan['targets'][number]>[] = [
  { ...host, phoneWidth: 70 },
  pid,
  { ...user, phoneWidth: 100 },
  verdict,
  { ...command, phoneWidth: 130 },
  ...PROCESS_FIGURE_COLUMNS,
  { ...evidence, hidden: true },
];

export function PlanTables({ plan: { targets, skipped, failures } }: { plan: ReapPlan }): ReactElement {
  const columns = useClusterColumn(COLUMNS);
  const distinct = (read: (target: ProcessView) => string): number => new Set(targets.map(read)).size;
  return (
    <>
      {failures?.map((failure) => (
        <Callout key={failure}>Left out: {failure}</Callout>
      ))}
      {(targets.length > 0 || skipped.length === 0) && (
        <DataTable
          label="Targets"
          rows={targets}
          columns={columns}
          rowId={({ id }) => id}
          maxRows={skipped.length > 0 ? 6 : 12}
          toolbar={
            <h2>
              {plural(targets.length, 'process')} of{' '}
              {plural(
                distinct((target) => target.user),
                'user',
              )}{' '}
              on {plural(distinct(placeOf), 'node')}
            </h2>
          }
          empty={
            <EmptyState title="No rogue matches">
              Nothing would be signalled. Cancel, and widen the choice if you expected some.
            </EmptyState>
          }
        />
      )}
      {skipped.length > 0 && <ResultTable label="Left alone" results={skipped} maxRows={4} />}
    </>
  );
}
