import { availableParallelism } from 'node:os';
import { InputError } from '../../../shared/errors';
import { serveAuditQueries } from '../../act/audit/serve-queries';
import { serveAuditWrites } from '../../act/audit/serve-writes';
import { type Clock, monotonicOrigin } from '../../base/clock';
import { startInThisThread, startWorker, type Thread } from '../../base/threads';
import type { ShardThreads } from '../../fleet/coordinator/shard-pool';
import { serveShard } from '../../fleet/shard/serve-shard';
import type { TransportSettings } from '../../node/transport/create-transport';
import type { Transport } from '../../node/transport/transport';
import { serveHistory } from '../../report/history/serve-history';
import { serveAdapters } from '../../schedulers/serve-adapters';
import { SHARD_QUERIES } from './queries';

const HELPERS = {
  history: serveHistory,
  audit: serveAuditQueries,
  auditWrites: serveAuditWrites,
  adapters: serveAdapters,
};

export interface WorkerData {
  role: 'shard' | keyof typeof HELPERS;
  monotonicOrigin: number;
}

export interface ThreadOptions {
  /** The built `worker.ts`. Without it, everything runs in the engine's own thread. */
  workerFile?: URL;
  /** Changes how shards are started, for tests. */
  shardThreads?: (usual: ShardThreads) => ShardThreads;
}

const MIN_NODES_FOR_WORKER = 100;
const NODES_PER_WORKER = 2000;
const MAX_WORKERS = 64;
/** A shard with less promotes garbage that would have died young. */
const YOUNG_HEAP_MB = { shard: 48, adapters: 24, history: 3, audit: 3, auditWrites: 3 };

function startRole(file: URL, role: WorkerData['role']): Thread {
  return startWorker(
    file,
    { role, monotonicOrigin: monotonicOrigin() } satisfies WorkerData,
    YOUNG_HEAP_MB[role],
  );
}

function chosenWorkers(): number | null {
  const text = process.env.RACKWARDEN_SHARDS?.trim();
  if (!text) return null;
  if (/^\d+$/.test(text) && Number(text) <= MAX_WORKERS) return Number(text);
  throw new InputError(
    `RACKWARDEN_SHARDS is a number of threads from 0 to ${MAX_WORKERS}, and not "${text}"`,
  );
}

/** Throws an `InputError` for a bad `RACKWARDEN_SHARDS`. */
export function shardThreadsFor({
  workerFile,
  shardThreads = (usual) => usual,
}: ThreadOptions): (
  settings: TransportSettings,
  inThisThread: { clock: Clock; transport?: Transport },
) => ShardThreads {
  const chosen = chosenWorkers();
  return ({ kind }, inThisThread) =>
    shardThreads({
      // ClusterShell's tree is one program with its own logins.
      maxWorkers: workerFile
        ? Math.min(kind === 'clush' ? 1 : MAX_WORKERS, chosen ?? availableParallelism())
        : 0,
      minNodesForWorker: chosen === null ? MIN_NODES_FOR_WORKER : 0,
      nodesPerWorker: chosen === null ? NODES_PER_WORKER : 1,
      startAdapters: () => startHelper(workerFile, 'adapters'),
      start: (inWorker) =>
        inWorker && workerFile
          ? startRole(workerFile, 'shard')
          : startInThisThread((port) => serveShard(port, { ...inThisThread, queries: SHARD_QUERIES })),
    });
}

export function startHelper(workerFile: URL | undefined, role: keyof typeof HELPERS): Thread {
  return workerFile ? startRole(workerFile, role) : startInThisThread(HELPERS[role]);
}
