import { existsSync } from 'node:fs';
import type { Waste, WasteReport } from '../../../shared/contract/history';
import { groupBy } from '../../../shared/group-by';
import { HistoryFile, historyPath, type Sql } from './store/history-file';
import { finestStepSince, stretchesOver } from './store/tiers';

/** What one rogue held in one stretch of the record. */
interface Share extends Omit<Waste, 'rogues'> {
  id: string;
  user: string;
  node: string;
}

/** The hours of a sample that fall inside the period from ?4 until ?5. */
const HOURS = 'covered / 3600000.0 * (min(at + step, ?5) - max(at, ?4)) / (1.0 * step)';
const IN_STRETCH = 'step = ?1 AND at >= ?2 AND at < ?3';

const SHARES = `SELECT id, user, host AS node, coreHours, memoryGibHours, gpuHours FROM (
    SELECT part, total(usedCores * ${HOURS}) AS coreHours,
      total(usedBytes / 1073741824.0 * ${HOURS}) AS memoryGibHours, total(gpus * ${HOURS}) AS gpuHours
    FROM rogue_samples WHERE ${IN_STRETCH} GROUP BY part
  ) JOIN lives ON id = part`;

/** An earlier release did not record whether it could judge, and a read-only file of one lacks the column. */
function watchedIn(sql: Sql): string {
  const hasColumn =
    sql.all("SELECT 1 FROM pragma_table_info('cluster_samples') WHERE name = 'judged'").length > 0;
  return `SELECT total(${HOURS}) AS hours, total(${hasColumn ? 'coalesce(judged, 1)' : 1} * ${HOURS}) AS judged
    FROM cluster_samples WHERE ${IN_STRETCH} AND liveNodes > 0`;
}

type Watched = Record<'hours' | 'judged', number>;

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

function reportOf(since: number, until: number, watched: Watched[], shares: Share[]): WasteReport {
  const secondsOf = (read: (part: Watched) => number): number =>
    Math.round(3600 * watched.reduce((sum, part) => sum + read(part), 0));
  return {
    since,
    until,
    watchedSeconds: secondsOf(({ judged }) => judged),
    unjudgedSeconds: secondsOf(({ hours, judged }) => hours - judged),
    total: sumOf(shares),
    users: ranked(shares, 'user', (user, own) => ({ user, nodes: distinct(own, 'node'), ...sumOf(own) })),
    nodes: ranked(shares, 'node', (node, own) => ({ node, users: distinct(own, 'user'), ...sumOf(own) })),
  };
}

export function wasteIn(sql: Sql, since: number, until: number): WasteReport {
  const stretches = stretchesOver(sql, { step: finestStepSince(sql, since), from: since, to: until });
  const collect = <Row>(text: string): Row[] =>
    stretches.flatMap(({ step, from, to }) => sql.all<Row>(text, step, from, to, since, until));
  return reportOf(since, until, collect<Watched>(watchedIn(sql)), collect<Share>(SHARES));
}

/** For a command that reports without connecting to any node. */
export function readWaste(home: string, clusterId: string, since: number, until: number): WasteReport {
  const file = new HistoryFile(historyPath(home, clusterId));
  if (!existsSync(file.path)) return reportOf(since, until, [], []);
  try {
    return file.read((sql) => wasteIn(sql, since, until));
  } finally {
    file.close();
  }
}
