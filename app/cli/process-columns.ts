import type { Columns } from '../../shared/export';
import { formatBytes, formatDuration, formatPercent, NOT_MEASURED } from '../../shared/format';
import type { InCluster } from '../../shared/in-cluster';
import type { ProcessView } from '../../shared/process';
import { isShortLived } from '../../shared/short-lived';
import { fieldColumns, type Column } from './table';

export const PROCESS_TABLE: Column<ProcessView>[] = [
  { heading: 'NODE', text: (row) => row.host },
  { heading: 'PID', text: (row) => (isShortLived(row) ? NOT_MEASURED : String(row.pid)), alignRight: true },
  { heading: 'USER', text: (row) => row.user },
  { heading: 'VERDICT', text: (row) => row.verdict },
  { heading: 'REASON', text: (row) => row.reason },
  { heading: 'AGE', text: (row) => formatDuration(row.ageSeconds), alignRight: true },
  { heading: 'CPU', text: (row) => formatPercent(row.cpuPercent), alignRight: true },
  { heading: 'MEMORY', text: (row) => formatBytes(row.rssBytes), alignRight: true },
  { heading: 'COMMAND', text: (row) => row.args },
];

export const PROCESS_CSV: Columns<ProcessView> = {
  node: (row) => row.host,
  ...fieldColumns([
    'id',
    'pid',
    'ppid',
    'uid',
    'user',
    'args',
    'verdict',
    'reason',
    'explanation',
    'container',
    'job',
    'cpuPercent',
    'rssBytes',
    'ageSeconds',
  ]),
  gpus: (row) => row.gpus.length,
};

/** Adds a first column where the rows are of several clusters. */
export function withClusterColumn<Row extends InCluster>(
  rows: readonly Row[],
  columns: Column<Row>[],
): Column<Row>[] {
  const isSeveral = rows.some(({ cluster }) => cluster !== undefined);
  return isSeveral ? [{ heading: 'CLUSTER', text: (row) => row.cluster ?? '' }, ...columns] : columns;
}
