import type { HistoryLimits } from '../../../../shared/contract/history';
import { addToDays, pruneDays } from './days';
import type { Sql } from './history-file';
import { pruneJobs } from './jobs';
import { SAMPLE_KINDS } from './schema';
import { oldestIn, rolledUntil, TIERS } from './tiers';

const DEFAULT_LIMITS: HistoryLimits = { retentionDays: 7, maxBytes: 2 * 2 ** 30 };
const DAY_MS = 86_400_000;
/** One pass takes no more than this share of each tier, so that a lowered cap does not stall the engine. */
const LARGEST_CUT = 0.05;

export function readLimits(sql: Sql): HistoryLimits {
  return sql.all<HistoryLimits>('SELECT retentionDays, maxBytes FROM limits')[0] ?? DEFAULT_LIMITS;
}

export function saveLimits(sql: Sql, { retentionDays, maxBytes }: HistoryLimits): void {
  sql.run('INSERT OR REPLACE INTO limits VALUES (1, ?, ?)', retentionDays, maxBytes);
}

export function bytesInUse(sql: Sql): number {
  const [row] = sql.all<{ bytes: number }>(
    `SELECT (page_count - freelist_count) * page_size AS bytes
     FROM pragma_page_count, pragma_freelist_count, pragma_page_size`,
  );
  return row?.bytes ?? 0;
}

export function oldestRecord(sql: Sql): number | null {
  const tiers = TIERS.map(({ step }) => ({ step, at: oldestIn(sql, step) ?? Infinity }));
  // A coarse step begins before its first measurement, so a finer tier that reaches into it is more exact.
  const oldest = tiers.reduce((best, tier) => (tier.at + tier.step <= best.at ? tier : best));
  return oldest.at === Infinity ? null : oldest.at;
}

/** Removes what is past its time and, while the file is over its cap, the oldest part of every tier. */
export function prune(sql: Sql, now: number): void {
  const { retentionDays, maxBytes } = readLimits(sql);
  const expiry = now - retentionDays * DAY_MS;
  const cut = Math.min(LARGEST_CUT, 1 - maxBytes / bytesInUse(sql));
  for (const [index, { step, keptMs }] of TIERS.entries()) {
    const oldest = oldestIn(sql, step) ?? now;
    const unwanted = Math.max(now - keptMs, cut > 0 ? oldest + cut * (now - oldest) : 0);
    const coarser = TIERS[index + 1];
    const before = Math.max(expiry, Math.min(unwanted, coarser ? rolledUntil(sql, coarser.step, now) : now));
    if (before <= oldest) continue;
    if (!coarser) addToDays(sql, { step, from: oldest, to: before });
    for (const kind of SAMPLE_KINDS)
      sql.run(`DELETE FROM ${kind}_samples WHERE step = ? AND at < ?`, step, before);
  }
  const oldest = Math.min(...TIERS.map(({ step }) => oldestIn(sql, step) ?? Infinity));
  sql.run('DELETE FROM lives WHERE lastSeenAt < ?', oldest === Infinity ? expiry : oldest);
  pruneJobs(sql, expiry, cut);
  pruneDays(sql, now);
}
