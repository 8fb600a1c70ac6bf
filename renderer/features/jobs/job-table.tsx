import type { ReactElement } from 'react';
import { JOB_SETS, JOB_SORTS, type JobRow, type JobSet } from '../../../shared/contract/dashboard';
import { formatCount, formatDuration } from '../../../shared/format';
import { allRows } from '../../client/all-rows';
import { call } from '../../client/bridge';
import { useQuery } from '../../client/use-query';
import { useChoice, useText } from '../../state/choices';
import { navigate } from '../../state/navigation';
import { FilterInput, Segmented } from '../../ui/fields';
import { EmptyState, Loaded } from '../../ui/states';
import type { Column, Sort } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { figureColumn } from '../../ui/table/figure-column';
import { linkColumn } from '../../ui/table/link-column';
import { useSort } from '../../ui/table/use-sort';
import { JobFlags } from './job-flags';
import { usageColumns } from './usage-columns';

const SHOWN = 1000;
const SET_LABELS: Record<JobSet, string> = {
  live: 'Running',
  flagged: 'Standing out',
  suspended: 'Suspended',
  pending: 'Pending',
  ended: 'Ended',
};

const BY_CONCERN: Sort = { column: 'flags', descending: true };

const idOf = ({ scheduler, id }: JobRow): string => `${scheduler} ${id}`;
const openJob = ({ id }: JobRow): void => navigate('jobs', id);

const COLUMNS: Column<JobRow>[] = [
  linkColumn({ id: 'id', header: 'Job', width: 116 }, ({ id }) => id, openJob),
  {
    id: 'flags',
    header: 'Status',
    width: 126,
    value: ({ flags, state }) => flags.join(' ') || state,
    cell: ({ flags, state }) =>
      flags.length > 0 ? (
        <JobFlags flags={flags} />
      ) : (
        <span className="muted truncate">{state.toLowerCase()}</span>
      ),
  },
  { id: 'name', header: 'Name', width: 80, grow: 2, value: ({ name }) => name },
  { id: 'user', header: 'User', width: 80, grow: 2, value: ({ user }) => user },
  { id: 'queue', header: 'Queue', width: 80, grow: 1, value: ({ queue }) => queue },
  { id: 'nodeCount', header: 'Nodes', width: 84, grow: 2, value: ({ hosts }) => hosts || null },
  figureColumn(
    { id: 'elapsedSeconds', header: 'Time', width: 82 },
    ({ elapsedSeconds }) => elapsedSeconds,
    formatDuration,
  ),
  ...usageColumns<JobRow>(
    'Cores',
    (job) => job.usedCores,
    (job) => job.allocated.cores,
  ),
  ...usageColumns<JobRow>(
    'Bytes',
    (job) => job.usedBytes,
    (job) => job.allocated.memoryBytes,
  ),
];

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
  const jobs = useQuery('dashboard.jobs', { ...query, limit: SHOWN }, { intervalMs: 2000 });

  return (
    <Loaded query={jobs}>
      {({ rows, total, counts }) => (
        <DataTable
          label="Jobs"
          rows={rows}
          columns={COLUMNS}
          rowId={idOf}
          onOpen={openJob}
          sorting={{ sort, onSort: setSort }}
          arrangement={`${set} ${filter} ${jobs.superseded}`}
          allRows={() => allRows((page) => call('dashboard.jobs', { ...query, ...page }))}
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
              : undefined
          }
          empty={
            <EmptyState title="No such jobs">
              Choose another list above{filter && ', or clear the filter'}.
            </EmptyState>
          }
        />
      )}
    </Loaded>
  );
}
