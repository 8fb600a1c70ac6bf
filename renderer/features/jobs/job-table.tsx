import type { ReactElement } from 'react';
import { JOB_SETS, JOB_SORTS, type JobSet } from '../../../shared/contract/dashboard';
import { formatCount } from '../../../shared/format';
import { allRows } from '../../client/all-rows';
import { call } from '../../client/bridge';
import { useQuery } from '../../client/use-query';
import { useChoice, useText } from '../../state/choices';
import { FilterInput, Segmented } from '../../ui/fields';
import { EmptyState, Loaded } from '../../ui/states';
import type { Sort } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { useSort } from '../../ui/table/use-sort';
import { ENDED_COLUMNS, JOB_COLUMNS, type ListedJob, openJob } from './job-columns';

const SHOWN = 1000;
const SET_LABELS: Record<JobSet, string> = {
  live: 'Running',
  flagged: 'Standing out',
  suspended: 'Suspended',
  pending: 'Pending',
  ended: 'Ended',
};

const BY_CONCERN: Sort = { column: 'flags', descending: true };

const idOf = ({ scheduler, id, startedAt }: ListedJob): string => `${scheduler} ${id} ${startedAt}`;

/** Every job, or one user's. The engine filters, sorts and pages. */
export function JobTable({ user, maxRows }: { user?: string; maxRows?: number }): ReactElement {
  const [set, setSet] = useChoice('set', JOB_SETS);
  const [filter, setFilter] = useText('q');
  const [sort, setSort] = useSort(user === undefined ? 'sort' : 'jobs-sort', BY_CONCERN);
  const query = {
    set,
    user,
    filter,
    descending: sort.descending,
    sort: JOB_SORTS.find((name) => name === sort.column),
  };
  const isEnded = set === 'ended';
  const jobs = useQuery('dashboard.jobs', { ...query, limit: SHOWN }, { intervalMs: 2000 });
  const { set: _, ...ofEnded } = {
    ...query,
    sort: sort.column === 'endedAt' ? ('endedAt' as const) : query.sort,
  };
  const ended = useQuery('history.jobs', { ...ofEnded, limit: isEnded ? SHOWN : 0 }, { intervalMs: 10_000 });
  // If the history cannot be read, the scheduler's own list of ended jobs is still there.
  const recorded = isEnded ? ended.data : undefined;

  return (
    <Loaded query={jobs}>
      {(listed) => {
        const { rows, total } = recorded ?? listed;
        const counts = { ...listed.counts, ended: ended.data?.total ?? listed.counts.ended };
        return (
          <DataTable<ListedJob>
            label="Jobs"
            rows={rows}
            columns={isEnded ? ENDED_COLUMNS : JOB_COLUMNS}
            rowId={idOf}
            onOpen={openJob}
            sorting={{ sort, onSort: setSort }}
            arrangement={`${set} ${filter} ${(recorded ? ended : jobs).superseded}`}
            allRows={() =>
              allRows<ListedJob>((page) =>
                recorded
                  ? call('history.jobs', { ...ofEnded, ...page })
                  : call('dashboard.jobs', { ...query, ...page }),
              )
            }
            primary={user === undefined}
            maxRows={maxRows}
            toolbar={
              <>
                {user === undefined ? (
                  <FilterInput label="Filter jobs" value={filter} onChange={setFilter} />
                ) : (
                  <h2>Jobs</h2>
                )}
                <Segmented
                  label="Jobs to list"
                  value={set}
                  onChange={setSet}
                  options={JOB_SETS.filter(
                    (value) => value !== 'suspended' || value === set || counts[value] > 0,
                  ).map((value) => ({
                    value,
                    label: `${SET_LABELS[value]} ${formatCount(counts[value])}`,
                  }))}
                />
              </>
            }
            footer={
              total > rows.length
                ? `The first ${formatCount(rows.length)} of ${formatCount(total)}. Sort or filter to see others; an export has them all.`
                : isEnded
                  ? 'Cores and GPUs are means over the time that was watched.'
                  : undefined
            }
            empty={
              <EmptyState title="No such jobs">
                Choose another list above{filter && ', or clear the filter'}.
              </EmptyState>
            }
          />
        );
      }}
    </Loaded>
  );
}
