import { type Day, saveDay, type Totals } from './store/days';
import type { Sql } from './store/history-file';
import { type JobSpell, saveJobs } from './store/jobs';

export type MadeUpDay = Day & Totals & { jobs: JobSpell[] };

/** Gives the demo a past. A day that has a record keeps it. */
export function addMadeUpDays(sql: Sql, days: readonly MadeUpDay[]): void {
  for (const day of days) {
    const recorded = sql.all(
      `SELECT 1 FROM days WHERE day = ? UNION ALL
       SELECT 1 FROM cluster_samples WHERE at >= ? AND at < ? LIMIT 1`,
      day.day,
      day.from,
      day.to,
    );
    if (recorded.length === 0) saveDay(sql, day, day.from, day.to);
    saveJobs(sql, day.jobs);
  }
}
