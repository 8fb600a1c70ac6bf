import { connectRpc } from '../../base/rpc';
import type { Port } from '../../base/threads';
import { Batch, spansOfRows } from './batch';
import { mapAt, nodeAt } from './read-past';
import { type SeriesQuery, type Span, storedSpans } from './read-series';
import { reportIn, wasteIn } from './read-waste';
import { addMadeUpDays } from './made-up-days';
import { endedJobs } from './read-jobs';
import { HistoryFile, type Sql } from './store/history-file';
import { bytesInUse, oldestRecord, readLimits, saveLimits } from './store/limits';
import { livesSeen } from './store/lives';

type WithoutSql<Work> = Work extends (sql: Sql, ...rest: infer Rest) => infer Result
  ? (...rest: Rest) => Result
  : never;

export interface HistoryApi {
  open(path: string): void;
  /** Takes what `Batch.take` gave. If it throws, the rows are kept for the next time. */
  write(batches: string[], now: number, settledAt: number): void;
  status(): ReturnType<typeof readLimits> & { oldestAt: ReturnType<typeof oldestRecord>; bytes: number };
  saveLimits: WithoutSql<typeof saveLimits>;
  storedSpans: WithoutSql<typeof storedSpans>;
  /** Those that wait for a write to succeed. */
  unwrittenSpans(query: SeriesQuery): Span[];
  mapAt: WithoutSql<typeof mapAt>;
  nodeAt: WithoutSql<typeof nodeAt>;
  livesSeen: WithoutSql<typeof livesSeen>;
  wasteIn: WithoutSql<typeof wasteIn>;
  reportIn: WithoutSql<typeof reportIn>;
  endedJobs: WithoutSql<typeof endedJobs>;
  addMadeUpDays: WithoutSql<typeof addMadeUpDays>;
  close(): void;
}

export interface HistoryListener {
  setAside(keptAs: string): void;
}

/** Holds one cluster's history file. */
export function serveHistory(port: Port): void {
  const batch = new Batch();
  let file: HistoryFile;
  const api: HistoryApi = {
    open: (path) => void (file = new HistoryFile(path, (keptAs) => void listener.setAside(keptAs))),
    write(batches, now, settledAt) {
      for (const taken of batches) batch.addTaken(taken);
      batch.writeTo(file, now, settledAt);
    },
    status: () =>
      file.read((sql) => ({ ...readLimits(sql), oldestAt: oldestRecord(sql), bytes: bytesInUse(sql) })),
    saveLimits: (limits) => file.write((sql) => saveLimits(sql, limits)),
    storedSpans: (query) => file.read((sql) => storedSpans(sql, query)),
    unwrittenSpans: ({ kind, subject = '' }) => spansOfRows(kind, batch.rowsOf(kind, subject)),
    mapAt: (...request) => file.read((sql) => mapAt(sql, ...request)),
    nodeAt: (...request) => file.read((sql) => nodeAt(sql, ...request)),
    livesSeen: (request) => file.read((sql) => livesSeen(sql, request)),
    wasteIn: (...period) => file.read((sql) => wasteIn(sql, ...period)),
    reportIn: (...period) => file.read((sql) => reportIn(sql, ...period)),
    endedJobs: (...request) => file.read((sql) => endedJobs(sql, ...request)),
    addMadeUpDays: (days) => file.write((sql) => addMadeUpDays(sql, days)),
    close: () => file.close(),
  };
  const listener = connectRpc<HistoryListener>(port, api);
}
