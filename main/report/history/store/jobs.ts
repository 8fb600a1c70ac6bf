import type { EndedJob } from '../../../../shared/contract/history';
import type { Resources } from '../../../../shared/scheduler';
import { asJson, type Sql } from './history-file';

const KEY = ['id', 'scheduler', 'startedAt'] as const;
const LATEST = ['name', 'user', 'account', 'queue', 'state', 'endedAt'] as const;
const GREATEST = [
  'lastSeenAt',
  'nodeCount',
  'cores',
  'memoryBytes',
  'gpus',
  'peakBytes',
  'oomKills',
] as const;
const ADDED = [
  'watchedSeconds',
  'allocatedCoreSeconds',
  'usedCoreSeconds',
  'gpuWatchedSeconds',
  'usedGpuSeconds',
] as const;

/** One run of a job: a requeued one has another start. */
export interface StoredJob
  extends
    Omit<
      EndedJob,
      'startedAt' | 'endedAt' | 'elapsedSeconds' | 'allocated' | 'usedCores' | 'usedGpus' | 'flags'
    >,
    Resources,
    Record<(typeof ADDED)[number], number> {
  /** Between spaces, so that a filter finds each. */
  hosts: string;
  /** 0 if the scheduler does not say. */
  startedAt: number;
  endedAt: number | null;
  lastSeenAt: number;
}

/** What one console saw of a job from `from` until `lastSeenAt`. */
export interface JobSpell extends StoredJob {
  from: number;
}

/** For a job that left the scheduler's list with no last word. */
export const UNLISTED = 'ENDED';
/** Longer than a console keeps a running job's figures to itself. */
const UNLISTED_AFTER_MS = 5 * 60_000;

export const JOB_COLUMNS = [...KEY, 'hosts', ...LATEST, ...GREATEST, ...ADDED];

/** The share of a spell that no console has saved yet. */
const UNSAVED = `max(0, min(1, coalesce(
  1.0 * (value ->> 'lastSeenAt' - jobs.lastSeenAt) / (value ->> 'lastSeenAt' - value ->> 'from'), 1)))`;

const UPSERT = `INSERT INTO jobs (${JOB_COLUMNS.join()})
  SELECT ${JOB_COLUMNS.map((name) => `(value ->> '${name}')${ADDED.some((added) => added === name) ? ` * ${UNSAVED}` : ''}`).join()}
  FROM json_each(?) LEFT JOIN jobs ON ${KEY.map((name) => `jobs.${name} = value ->> '${name}'`).join(' AND ')} WHERE true
  ON CONFLICT DO UPDATE SET ${[
    ...LATEST.map(
      (name) =>
        `${name} = iif(endedAt NOT NULL AND state != '${UNLISTED}' AND (excluded.endedAt IS NULL OR excluded.state = '${UNLISTED}'), ${name}, excluded.${name})`,
    ),
    'hosts = iif(excluded.nodeCount >= nodeCount, excluded.hosts, hosts)',
    ...GREATEST.map(
      (name) => `${name} = coalesce(max(${name}, excluded.${name}), ${name}, excluded.${name})`,
    ),
    ...ADDED.map((name) => `${name} = ${name} + excluded.${name}`),
  ].join()}`;

export function saveJobs(sql: Sql, spells: readonly JobSpell[]): void {
  if (spells.length === 0) return;
  sql.run(UPSERT, asJson(spells));
  // Every job that is listed has a spell each minute, so the others ended while no console ran.
  const latest = spells.reduce((at, { lastSeenAt }) => Math.max(at, lastSeenAt), 0);
  sql.run(
    `UPDATE jobs SET endedAt = lastSeenAt, state = '${UNLISTED}' WHERE endedAt IS NULL AND lastSeenAt < ?`,
    latest - UNLISTED_AFTER_MS,
  );
}

/** `cut` is the share of the jobs that must go besides, for the file's cap. */
export function pruneJobs(sql: Sql, expiry: number, cut: number): void {
  sql.run('DELETE FROM jobs WHERE endedAt < ?', expiry);
  if (cut <= 0) return;
  sql.run(
    `DELETE FROM jobs WHERE rowid IN (SELECT rowid FROM jobs WHERE endedAt NOT NULL ORDER BY endedAt
       LIMIT (SELECT cast(count(*) * ? AS INTEGER) FROM jobs))`,
    cut,
  );
}
