import type { JobRow } from '../../../shared/contract/dashboard';
import type { EndedJob } from '../../../shared/contract/history';
import { formatDateTime, formatDuration, NOT_MEASURED } from '../../../shared/format';
import { navigate } from '../../state/navigation';
import type { Column } from '../../ui/table/column';
import { figureColumn } from '../../ui/table/figure-column';
import { linkColumn } from '../../ui/table/link-column';
import { JobFlags } from './job-flags';
import { usageColumns } from './usage-columns';

export type ListedJob = JobRow | EndedJob;

export const openJob = ({ id }: ListedJob): void => navigate('jobs', id);

const WHICH: Column<ListedJob>[] = [
  linkColumn({ id: 'id', header: 'Job', width: 108 }, ({ id }) => id, openJob),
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
  { id: 'name', header: 'Name', width: 76, grow: 2, value: ({ name }) => name },
  { id: 'user', header: 'User', width: 76, grow: 2, value: ({ user }) => user },
  {
    id: 'account',
    header: 'Account',
    width: 90,
    sortable: false,
    value: ({ account }) => account ?? null,
    wideOnly: true,
  },
  { id: 'queue', header: 'Queue', width: 76, grow: 1, value: ({ queue }) => queue, roomyOnly: true },
];

const NODES: Column<ListedJob> = {
  id: 'nodeCount',
  header: 'Nodes',
  width: 80,
  grow: 2,
  value: ({ hosts }) => hosts || null,
  roomyOnly: true,
};

function columnsOfUse(memory: (job: ListedJob) => number | null, header?: string): Column<ListedJob>[] {
  return [
    figureColumn(
      { id: 'elapsedSeconds', header: 'Time', width: 76 },
      ({ elapsedSeconds }) => elapsedSeconds,
      formatDuration,
    ),
    ...usageColumns<ListedJob>(
      'Cores',
      (job) => job.usedCores,
      (job) => job.allocated.cores,
    ),
    ...usageColumns<ListedJob>('Bytes', memory, (job) => job.allocated.memoryBytes, header),
    // A service of an earlier release gives no such figure.
    ...usageColumns<ListedJob>(
      'Gpus',
      (job) => job.usedGpus ?? null,
      (job) => job.allocated.gpus,
    ),
  ];
}

export const JOB_COLUMNS = [
  ...WHICH,
  NODES,
  ...columnsOfUse((job) => ('usedBytes' in job ? job.usedBytes : null)),
];

export const ENDED_COLUMNS: Column<ListedJob>[] = [
  ...WHICH.map((column) => (column.id === 'queue' ? { ...column, wideOnly: true } : column)),
  { ...NODES, wideOnly: true },
  {
    id: 'endedAt',
    header: 'Ended',
    width: 104,
    numeric: true,
    roomyOnly: true,
    value: ({ endedAt }) => (endedAt === null ? null : formatDateTime(endedAt)),
    cell: ({ endedAt }) => (endedAt === null ? NOT_MEASURED : formatDateTime(endedAt).slice(5, 16)),
  },
  figureColumn(
    { id: 'watchedSeconds', header: 'Watched', width: 80, sortable: false, wideOnly: true },
    (job) => ('watchedSeconds' in job ? job.watchedSeconds : null),
    formatDuration,
  ),
  ...columnsOfUse((job) => job.peakBytes ?? null, 'Peak memory'),
];
