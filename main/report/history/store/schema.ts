import { SERIES_METRICS } from '../../../../shared/series';
import { type Database, inTransaction } from '../../../base/sqlite/database';

/** The figures of each table of samples. A roll-up takes their means, weighted by the time that each covers. */
export const SAMPLE_FIGURES = {
  ...SERIES_METRICS,
  // The further figures are the share of the time for which each held.
  cluster: [...SERIES_METRICS.cluster, 'judged'],
  node: [...SERIES_METRICS.node, 'stale', 'offline', 'drained', 'uncertain'],
  // The subject of both is the node. The part is the id of a life, or `PID:START`.
  rogue: ['usedCores', 'usedBytes', 'gpus'],
  process: ['usedCores', 'usedBytes'],
  // The subject is the user, and the part the account. It holds only what was measured, so none is null.
  allocation: [
    'allocatedCores',
    'unusedCores',
    'allocatedBytes',
    'unusedBytes',
    'allocatedGpus',
    'unusedGpus',
  ],
} as const;

export type SampleKind = keyof typeof SAMPLE_FIGURES;
export const SAMPLE_KINDS = Object.keys(SAMPLE_FIGURES) as SampleKind[];

export function labelsOf(kind: SampleKind): readonly string[] {
  return kind === 'process' ? ['user', 'args', 'verdict'] : [];
}

/** Ordered by time, so that writing appends and pruning takes from one end. Times are in milliseconds. */
function samplesTable(kind: string, figures: string, labels = ''): string {
  return `CREATE TABLE ${kind}_samples (
    step INTEGER, at INTEGER, subject TEXT, part TEXT, covered INTEGER NOT NULL,
    ${figures.replaceAll(/\w+/g, '$& NUMERIC,')} ${labels.replaceAll(/\w+/g, '$& TEXT,')}
    PRIMARY KEY (step, at, subject, part)
  ) WITHOUT ROWID;`;
}

/** They are made together. A read-only file of an earlier release has none of them. */
const LATER_TABLES = `
  CREATE TABLE jobs (
    id TEXT, scheduler TEXT, startedAt INTEGER, name TEXT, user TEXT, account TEXT, queue TEXT, state TEXT,
    hosts TEXT, nodeCount INTEGER, endedAt INTEGER, lastSeenAt INTEGER,
    cores NUMERIC, memoryBytes INTEGER, gpus NUMERIC, peakBytes INTEGER, oomKills INTEGER,
    watchedSeconds REAL, allocatedCoreSeconds REAL, usedCoreSeconds REAL, gpuWatchedSeconds REAL, usedGpuSeconds REAL,
    PRIMARY KEY (id, scheduler, startedAt)
  );
  CREATE INDEX jobs_by_end ON jobs (endedAt);
  CREATE TABLE days (day TEXT PRIMARY KEY, firstAt INTEGER, lastAt INTEGER, hours REAL, judged REAL);
  CREATE TABLE day_rogues (
    day TEXT, id TEXT, user TEXT, node TEXT, coreHours REAL, memoryGibHours REAL, gpuHours REAL,
    PRIMARY KEY (day, id)
  ) WITHOUT ROWID;
  CREATE TABLE day_allocations (
    day TEXT, user TEXT, account TEXT, allocatedCoreHours REAL, unusedCoreHours REAL,
    allocatedGibHours REAL, unusedGibHours REAL, allocatedGpuHours REAL, unusedGpuHours REAL,
    PRIMARY KEY (day, user, account)
  ) WITHOUT ROWID;`;

/** A release that does not know a table or a column leaves it alone, so a new one needs no new format. */
export function addMissingFigures(database: Database): void {
  const columnsOf = (table: string): unknown[] =>
    database.prepare(`SELECT name FROM pragma_table_info('${table}')`).pluck().all();
  const missing = (): string[] => [
    ...(columnsOf('days').length === 0 ? [LATER_TABLES] : []),
    ...SAMPLE_KINDS.flatMap((kind) => {
      const columns = columnsOf(`${kind}_samples`);
      const lacking = SAMPLE_FIGURES[kind].filter((name) => !columns.includes(name));
      if (columns.length === 0) return samplesTable(kind, lacking.join(' '));
      return lacking.map((name) => `ALTER TABLE ${kind}_samples ADD COLUMN ${name} NUMERIC`);
    }),
  ];
  if (database.readOnly || missing().length === 0) return;
  // Asked again under the lock, as another console may have added them.
  inTransaction(database, () => missing().forEach((statement) => database.exec(statement)));
}

/** Append only. */
export const HISTORY_MIGRATIONS = [
  [
    samplesTable(
      'cluster',
      `runningJobs pendingJobs containers totalCores allocatedCores availableCores usedCores
       totalBytes allocatedBytes availableBytes usedBytes liveNodes
       rogues rogueCores rogueBytes rogueGpus rogueCoreHours`,
    ),
    samplesTable('heap', 'freeBytes totalBytes maxBytes'),
    samplesTable('operation', 'meanMs'),
    samplesTable(
      'queue',
      `runningJobs pendingJobs allocatedCores demandCores usedCores minCores maxCores fairCores
       allocatedBytes demandBytes usedBytes minBytes maxBytes fairBytes`,
    ),
    samplesTable('job', 'allocatedCores demandCores usedCores allocatedBytes demandBytes usedBytes'),
    samplesTable('user', 'allocatedCores usedCores rogueCores allocatedBytes usedBytes rogueBytes'),
    samplesTable(
      'node',
      'totalCores usedCores totalBytes usedBytes rogues rogueCores rogueBytes stale offline drained uncertain',
    ),
    samplesTable('container', 'usedCores usedBytes swapBytes'),
    samplesTable('rogue', 'usedCores usedBytes gpus'),
    samplesTable('process', 'usedCores usedBytes', 'user args verdict'),
    `CREATE TABLE lives (
      id TEXT PRIMARY KEY, host TEXT, user TEXT, command TEXT, args TEXT, explanation TEXT, origin TEXT,
      startedAt INTEGER, firstSeenAt INTEGER, lastSeenAt INTEGER, ended INTEGER,
      peakProcesses INTEGER, peakBytes INTEGER, peakGpus INTEGER, cpuSeconds REAL
    );
    CREATE INDEX lives_by_last_seen ON lives (lastSeenAt);
    CREATE TABLE limits (id INTEGER PRIMARY KEY CHECK (id = 1), retentionDays NUMERIC, maxBytes INTEGER);`,
  ].join('\n'),
];
