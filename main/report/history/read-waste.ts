import { existsSync } from 'node:fs';
import {
  ALLOCATED_HOURS,
  type AllocatedHours,
  type ReportDay,
  type UsageReport,
  type Waste,
  type WasteReport,
} from '../../../shared/contract/history';
import { groupBy } from '../../../shared/group-by';
import {
  type AllocationShare,
  dayOf,
  daysOver,
  firstDayAt,
  type Share,
  storedDays,
  type Totals,
  totalsOver,
} from './store/days';
import { HistoryFile, historyPath, type Sql } from './store/history-file';
import { oldestRecord } from './store/limits';
import { finestStepSince, stretchesOver } from './store/tiers';

/** What the audit log has to add. */
export interface Reap {
  at: number;
  processes: number;
}

export type RecordedUsage = Omit<UsageReport, 'reaps' | 'trend'> & {
  /** Those that were watched. */
  days: Omit<ReportDay, 'reaps' | 'reapedProcesses'>[];
};

function distinct(shares: Share[], field: 'id' | 'user' | 'node'): number {
  return new Set(shares.map((share) => share[field])).size;
}

function sumOf(shares: Share[]): Waste {
  const sum = (field: keyof Omit<Waste, 'rogues'>): number =>
    shares.reduce((total, share) => total + share[field], 0);
  return {
    rogues: distinct(shares, 'id'),
    coreHours: sum('coreHours'),
    memoryGibHours: sum('memoryGibHours'),
    gpuHours: sum('gpuHours'),
  };
}

function ranked<Row extends Waste>(
  shares: Share[],
  field: 'user' | 'node',
  rowOf: (name: string, own: Share[]) => Row,
): Row[] {
  return [...groupBy(shares, (share) => share[field])]
    .map(([name, own]) => rowOf(name, own))
    .sort((a, b) => b.coreHours - a.coreHours || b.memoryGibHours - a.memoryGibHours);
}

function hoursOf(shares: readonly AllocationShare[]): AllocatedHours {
  const sums = ALLOCATED_HOURS.map((field) => [field, shares.reduce((sum, share) => sum + share[field], 0)]);
  return Object.fromEntries(sums) as AllocatedHours;
}

function byUnused(shares: AllocationShare[], field: 'user' | 'account'): [string, AllocatedHours][] {
  return [...groupBy(shares, (share) => share[field])]
    .map(([name, own]): [string, AllocatedHours] => [name, hoursOf(own)])
    .sort(([, a], [, b]) => b.unusedCoreHours - a.unusedCoreHours);
}

function secondsOf(parts: Totals[], read: (part: Totals) => number): number {
  return Math.round(3600 * parts.reduce((sum, part) => sum + read(part), 0));
}

function wasteOf(since: number, until: number, parts: Totals[]): WasteReport {
  const shares = parts.flatMap(({ rogues }) => rogues);
  return {
    since,
    until,
    watchedSeconds: secondsOf(parts, ({ judged }) => judged),
    unjudgedSeconds: secondsOf(parts, ({ hours, judged }) => hours - judged),
    total: sumOf(shares),
    users: ranked(shares, 'user', (user, own) => ({ user, nodes: distinct(own, 'node'), ...sumOf(own) })),
    nodes: ranked(shares, 'node', (node, own) => ({ node, users: distinct(own, 'user'), ...sumOf(own) })),
  };
}

function usageOf(since: number, until: number, recordedSince: number | null, parts: Totals[]): RecordedUsage {
  const shares = parts.flatMap(({ allocations }) => allocations);
  const days = [...groupBy(parts, ({ day }) => day)].map(([day, own]) => ({
    day,
    watchedSeconds: secondsOf(own, ({ hours }) => hours),
    ...sumOf(own.flatMap(({ rogues }) => rogues)),
    ...hoursOf(own.flatMap(({ allocations }) => allocations)),
  }));
  return {
    ...wasteOf(since, until, parts),
    recordedSince,
    allocations: {
      total: hoursOf(shares),
      users: byUnused(shares, 'user').map(([user, hours]) => ({ user, ...hours })),
      accounts: byUnused(shares, 'account').map(([account, hours]) => ({
        account: account || null,
        ...hours,
      })),
    },
    days: days.filter(({ watchedSeconds }) => watchedSeconds > 0),
  };
}

/** Samples move into the daily totals as they are pruned, so the two never hold the same time. */
function totalsIn(sql: Sql, since: number, until: number, withAllocations: boolean): Totals[] {
  const step = finestStepSince(sql, since);
  const sampled = daysOver(Math.max(since, (oldestRecord(sql) ?? until) - step), until).flatMap((day) =>
    stretchesOver(sql, { step, from: day.from, to: day.to }).map((stretch) =>
      totalsOver(sql, stretch, day, withAllocations),
    ),
  );
  return [...storedDays(sql, since, until, withAllocations), ...sampled];
}

export function wasteIn(sql: Sql, since: number, until: number): WasteReport {
  return wasteOf(since, until, totalsIn(sql, since, until, false));
}

export function reportIn(sql: Sql, since: number, until: number): RecordedUsage {
  return usageOf(since, until, firstDayAt(sql) ?? oldestRecord(sql), totalsIn(sql, since, until, true));
}

/** Null for `reaps` says that the audit log could not be read. */
export function withReaps({ days, ...usage }: RecordedUsage, reaps: Reap[] | null): UsageReport {
  const countOf = (own: Reap[]): NonNullable<UsageReport['reaps']> => ({
    reaps: own.length,
    reapedProcesses: own.reduce((sum, { processes }) => sum + processes, 0),
  });
  const firstAt = (reaps ?? []).reduce(
    (first, { at }) => Math.min(first, at),
    usage.recordedSince ?? Infinity,
  );
  const [watched, reaped] = [groupBy(days, ({ day }) => day), groupBy(reaps ?? [], ({ at }) => dayOf(at))];
  const trend = daysOver(Math.max(usage.since, firstAt), usage.until).map(({ day }) => ({
    ...(watched.get(day)?.[0] ?? { day, watchedSeconds: 0, ...sumOf([]), ...hoursOf([]) }),
    ...countOf(reaped.get(day) ?? []),
  }));
  return { ...usage, reaps: reaps && countOf(reaps), trend };
}

/** For a command that reports without connecting to any node. */
export function readWaste(home: string, clusterId: string, since: number, until: number): RecordedUsage {
  const file = new HistoryFile(historyPath(home, clusterId));
  if (!existsSync(file.path)) return usageOf(since, until, null, []);
  try {
    return file.read((sql) => reportIn(sql, since, until));
  } finally {
    file.close();
  }
}
