import type {
  AllocatedHours,
  ReportDay,
  UsageReport,
  Waste,
  WasteReport,
} from '../../../shared/contract/history';
import {
  formatCount,
  formatDateTime,
  formatDecimal,
  formatDuration,
  NOT_MEASURED,
  plural,
} from '../../../shared/format';
import type { Column } from '../table';

/** A service of an earlier release gives only the rogues' waste. */
export type ClusterReport = WasteReport & Partial<UsageReport> & { cluster: string };

export const TABLE_NAMES = ['rogue-user', 'node', 'user', 'account', 'day'] as const;
export type TableName = (typeof TABLE_NAMES)[number];

/** In words, for the terminal and the page alike. */
export interface Table {
  name: TableName;
  title: string;
  columns: Column<string[]>[];
  rows: string[][];
}

/** Samples begin some seconds after a console does, and are kept in steps of up to ten minutes. */
const SLACK_MS = 600_000;

/** A little is not nothing. */
export function formatHours(hours: number): string {
  return hours > 0 && hours < 0.05 ? '<0.1' : formatDecimal(hours);
}

function share(part: number, whole: number): string {
  return `${Math.round((100 * part) / whole)}%`;
}

function unused(hours: number, allocated: number): string {
  return allocated === 0 ? NOT_MEASURED : `${formatHours(hours)} (${share(hours, allocated)})`;
}

type Cells<Row> = Record<string, (row: Row) => string>;

const WASTE: Cells<Waste> = {
  Rogues: (row) => formatCount(row.rogues),
  'Core-hours': (row) => formatHours(row.coreHours),
  'GiB-hours': (row) => formatHours(row.memoryGibHours),
  'GPU-hours': (row) => formatHours(row.gpuHours),
};

const UNUSED: Cells<AllocatedHours> = {
  'Core-hours': (row) => unused(row.unusedCoreHours, row.allocatedCoreHours),
  'GiB-hours': (row) => unused(row.unusedGibHours, row.allocatedGibHours),
  'GPU-hours': (row) => unused(row.unusedGpuHours, row.allocatedGpuHours),
};

function tableOf<Row>(name: TableName, title: string, rows: readonly Row[], cells: Cells<Row>): Table {
  return {
    name,
    title,
    columns: Object.keys(cells).map((heading, index) => ({
      heading,
      text: (row) => row[index] ?? '',
      ...(index > 0 && { alignRight: true }),
    })),
    rows: rows.map((row) => Object.values(cells).map((cell) => cell(row))),
  };
}

export function tablesOf({ users, nodes, allocations, trend = [], reaps }: ClusterReport): Table[] {
  const ifWatched = (cell: (day: ReportDay) => string) => (day: ReportDay) =>
    day.watchedSeconds > 0 ? cell(day) : NOT_MEASURED;
  const accounts = allocations?.accounts.some(({ account }) => account !== null) ? allocations.accounts : [];
  return [
    tableOf('rogue-user', 'Held by rogues, by user', users, { User: (row) => row.user, ...WASTE }),
    tableOf('node', 'Held by rogues, by node', nodes, { Node: (row) => row.node, ...WASTE }),
    tableOf('user', 'Allocated but unused, by user', allocations?.users ?? [], {
      User: (row) => row.user,
      ...UNUSED,
    }),
    tableOf('account', 'Allocated but unused, by account', accounts, {
      Account: (row) => row.account ?? NOT_MEASURED,
      ...UNUSED,
    }),
    tableOf('day', 'Trend', trend, {
      Day: (row) => row.day,
      Watched: (row) => formatDuration(row.watchedSeconds),
      Rogues: ifWatched((row) => formatCount(row.rogues)),
      'Rogue core-hours': ifWatched((row) => formatHours(row.coreHours)),
      Reaps: (row) => formatCount(reaps ? row.reaps : null),
      'Unused core-hours': (row) => unused(row.unusedCoreHours, row.allocatedCoreHours),
      'Unused GPU-hours': (row) => unused(row.unusedGpuHours, row.allocatedGpuHours),
    }),
  ].filter(({ rows }) => rows.length > 0);
}

export function knowsRogues({ watchedSeconds, total }: ClusterReport): boolean {
  return watchedSeconds > 0 || total.rogues > 0;
}

export function periodOf({ since, until, watchedSeconds }: ClusterReport): string {
  return `${formatDateTime(since)} to ${formatDateTime(until)}, watched for ${formatDuration(watchedSeconds)}`;
}

/** What a reader must know before comparing the totals with another period's. */
export function shortfallOf({
  since,
  until,
  recordedSince,
  watchedSeconds,
  unjudgedSeconds,
}: ClusterReport): string[] {
  const notes: string[] = [];
  const slackMs = Math.min(SLACK_MS, (until - since) / 20);
  if (recordedSince && recordedSince > since + slackMs)
    notes.push(`The record is shorter than the period: it begins at ${formatDateTime(recordedSince)}`);
  const unwatchedMs = until - Math.max(since, recordedSince ?? 0) - 1000 * (watchedSeconds + unjudgedSeconds);
  if (unwatchedMs > Math.max(60_000, slackMs))
    notes.push(
      `Nothing was watching for ${formatDuration(unwatchedMs / 1000)}${notes.length > 0 ? ' of the rest' : ' of the period'}, which is not counted`,
    );
  if (unjudgedSeconds >= 60)
    notes.push(`For another ${formatDuration(unjudgedSeconds)}, verdicts could not be given`);
  return notes;
}

export function totalsOf(report: ClusterReport): string[] {
  const { total, reaps, allocations } = report;
  const hours = allocations?.total;
  const left = [
    [hours?.unusedCoreHours, hours?.allocatedCoreHours, 'core-hours'] as const,
    [hours?.unusedGibHours, hours?.allocatedGibHours, 'GiB-hours'] as const,
    [hours?.unusedGpuHours, hours?.allocatedGpuHours, 'GPU-hours'] as const,
  ].flatMap(([part = 0, whole, unit]) =>
    whole ? `${formatHours(part)} of ${formatHours(whole)} ${unit}` : [],
  );
  return [
    knowsRogues(report)
      ? `${plural(total.rogues, 'rogue')} held ${formatHours(total.coreHours)} core-hours`
      : 'What rogues held is not known',
    ...(reaps ? [`${plural(reaps.reaps, 'reap')} ended ${plural(reaps.reapedProcesses, 'process')}`] : []),
    ...(left.length > 0 ? [`Jobs left unused ${left.join(', ')}`] : []),
  ];
}
