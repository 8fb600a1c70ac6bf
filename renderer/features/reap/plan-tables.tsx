import type { ReactElement } from 'react';
import type { ReapPlan } from '../../../shared/contract/reap';
import { plural } from '../../../shared/format';
import { EmptyState } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { PROCESS_COLUMNS } from '../../ui/table/process-columns';
import { ResultTable } from './result-table';

const { host, pid, user, verdict, command, cpu, memory, evidence } = PROCESS_COLUMNS;
const COLUMNS: Column<ReapPlan['targets'][number]>[] = [
  host,
  pid,
  user,
  verdict,
  command,
  cpu,
  memory,
  { ...evidence, hidden: true },
];

export function PlanTables({ plan: { targets, skipped } }: { plan: ReapPlan }): ReactElement {
  const distinct = (key: 'host' | 'user'): number => new Set(targets.map((target) => target[key])).size;
  return (
    <>
      {(targets.length > 0 || skipped.length === 0) && (
        <DataTable
          label="Targets"
          rows={targets}
          columns={COLUMNS}
          rowId={({ id }) => id}
          maxRows={skipped.length > 0 ? 6 : 12}
          toolbar={
            <h2>
              {plural(targets.length, 'process')} of {plural(distinct('user'), 'user')} on{' '}
              {plural(distinct('host'), 'node')}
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
