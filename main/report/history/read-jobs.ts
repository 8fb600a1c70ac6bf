import type { z } from 'zod';
import type { JobFlag } from '../../../shared/contract/dashboard';
import type { EndedJob, endedJobsInput } from '../../../shared/contract/history';
import type { Page } from '../../../shared/contract/page';
import { foldHostList } from '../../../shared/hosts/hostlist';
import { wordsOf } from '../../../shared/words';
import { IDLE_CORES_WITH_GPU, IDLE_SHARE, MANY_GPUS } from '../views/job-usage';
import { asJson, hasColumn, type Sql } from './store/history-file';
import { JOB_COLUMNS, type StoredJob } from './store/jobs';

type Query = z.output<typeof endedJobsInput> & { from: number; to: number };
type Row = Omit<EndedJob, 'allocated' | 'flags'> & StoredJob & { flags: string; meanCores: number | null };

/** A look at a small part of a run says little of the rest. */
const isLongEnough = (seconds: string): string => `${seconds} >= max(60, coalesce(elapsedSeconds, 0) / 2.0)`;

/** The gravest first, as for a running job. */
const FLAGS: [JobFlag, string][] = [
  ['oom-kills', 'oomKills > 0'],
  [
    'idle-gpus',
    `${isLongEnough('gpuWatchedSeconds')} AND (usedGpus < gpus * ${IDLE_SHARE}
      OR (gpus >= ${MANY_GPUS} AND usedGpus * ${MANY_GPUS} <= gpus))`,
  ],
  [
    'idle',
    `${isLongEnough('watchedSeconds')} AND usedCores < meanCores * ${IDLE_SHARE}
      AND (usedCores < ${IDLE_CORES_WITH_GPU} OR NOT coalesce(gpus, 0))`,
  ],
];

const ORDERS: Partial<Record<Query['sort'], string>> = {
  id: "printf('%020d', id) || id",
  usedBytes: 'peakBytes',
  // Idle GPUs come first, by the hours that they were held.
  flags: "iif(instr(flags, 'idle-gpus'), 1 + gpus * gpuWatchedSeconds, nullif(flags != '', 0))",
};

function endedJobOf(row: Row): EndedJob {
  const { id, scheduler, name, user, account, queue, state, nodeCount, endedAt, elapsedSeconds } = row;
  return {
    id,
    scheduler,
    name,
    user,
    account,
    queue,
    state,
    nodeCount,
    endedAt,
    elapsedSeconds,
    hosts: foldHostList(row.hosts.split(' ').filter(Boolean)),
    startedAt: row.startedAt || null,
    allocated: { cores: row.meanCores ?? row.cores, memoryBytes: row.memoryBytes, gpus: row.gpus },
    usedCores: row.usedCores,
    peakBytes: row.peakBytes,
    usedGpus: row.usedGpus,
    oomKills: row.oomKills,
    watchedSeconds: Math.round(Math.min(row.watchedSeconds, elapsedSeconds ?? Infinity)),
    flags: wordsOf(row.flags) as JobFlag[],
  };
}

/** `listed` are those that the schedulers list as ended now, which the file may lack. */
export function endedJobs(sql: Sql, query: Query, listed: readonly StoredJob[]): Page<EndedJob> {
  const { from, to, id = null, user = null, sort, descending, offset, limit } = query;
  const columns = JOB_COLUMNS.join();
  const given = `SELECT ${JOB_COLUMNS.map((name) => `value ->> '${name}' AS ${name}`).join()} FROM json_each(?1)`;
  const isStored = `SELECT 1 FROM jobs WHERE jobs.endedAt NOT NULL
    AND (jobs.id, jobs.scheduler, jobs.startedAt) = (given.id, given.scheduler, given.startedAt)`;
  const equals = (column: string, parameter: string, value: string | null): string =>
    value === null ? `${parameter} IS NULL` : `${column} = ${parameter}`;
  const wanted = `endedAt >= ?2 AND endedAt <= ?3 AND ${equals('id', '?4', id)} AND ${equals('user', '?5', user)}`;
  const sources = hasColumn(sql, 'jobs', 'id')
    ? [`jobs WHERE ${wanted}`, `(${given}) AS given WHERE ${wanted} AND NOT EXISTS (${isStored})`]
    : [`(${given}) WHERE ${wanted}`];
  const measured = `SELECT *, round(max(0, endedAt - nullif(startedAt, 0)) / 1000.0) AS elapsedSeconds,
      nullif(round(allocatedCoreSeconds / watchedSeconds, 2), 0) AS meanCores,
      round(usedCoreSeconds / watchedSeconds, 4) AS usedCores, round(usedGpuSeconds / gpuWatchedSeconds, 4) AS usedGpus
    FROM (${sources.map((source) => `SELECT ${columns} FROM ${source}`).join(' UNION ALL ')})`;
  const flags = FLAGS.map(([flag, holds]) => `iif(${holds}, '${flag} ', '')`).join(' || ');
  const words = wordsOf(query.filter);
  const hasWord = " AND instr(lower(concat_ws(' ', id, name, user, account, queue, state, hosts, flags)), ?)";
  const matching = `(SELECT *, ${flags} AS flags FROM (${measured})) WHERE true${hasWord.repeat(words.length)}`;
  const parameters = [asJson(listed), from, to, id, user, ...words];
  // The Jobs screen keeps asking for the count, which the index alone can give.
  const counts = (words.length === 0 ? sources : [matching]).map(
    (source) => `(SELECT count(*) FROM ${source})`,
  );
  const [counted] = sql.all<{ total: number }>(`SELECT ${counts.join(' + ')} AS total`, ...parameters);
  const order = `${ORDERS[sort] ?? sort} ${descending ? 'DESC' : 'ASC'} NULLS LAST, endedAt DESC, id`;
  const rows =
    limit === 0
      ? []
      : sql.all<Row>(
          `SELECT * FROM ${matching} ORDER BY ${order} LIMIT ? OFFSET ?`,
          ...parameters,
          limit,
          offset,
        );
  return { total: counted?.total ?? 0, offset, rows: rows.map(endedJobOf) };
}
