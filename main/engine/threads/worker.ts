// The entry point of every worker thread.
import { parentPort, workerData } from 'node:worker_threads';
import { clockFrom } from '../../base/clock';
import { portOf } from '../../base/threads';
import type { WorkerData } from './engine-threads';

const { role, monotonicOrigin } = workerData as WorkerData;
if (!parentPort) throw new Error('this file runs only as a worker thread');
const port = portOf(parentPort);

// Each role loads only its own code. Messages wait in the port meanwhile.
if (role === 'history') {
  (await import('../../report/history/serve-history')).serveHistory(port);
} else if (role === 'audit') {
  (await import('../../act/audit/serve-queries')).serveAuditQueries(port);
} else if (role === 'auditWrites') {
  (await import('../../act/audit/serve-writes')).serveAuditWrites(port);
} else if (role === 'adapters') {
  (await import('../../schedulers/serve-adapters')).serveAdapters(port);
} else {
  const [{ serveShard }, { SHARD_QUERIES }] = await Promise.all([
    import('../../fleet/shard/serve-shard'),
    import('./queries'),
  ]);
  serveShard(port, { clock: clockFrom(monotonicOrigin), queries: SHARD_QUERIES });
}
