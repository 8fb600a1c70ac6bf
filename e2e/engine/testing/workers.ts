import type { ThreadOptions } from '../../../main/engine/threads/engine-threads';

/** Has even the smallest cluster watched from worker threads, as a large one is. It needs the built command line. */
export const inWorkers = (count: number): ThreadOptions => ({
  workerFile: new URL('../../../dist/cli/worker.js', import.meta.url),
  shardThreads: (usual) => ({ ...usual, maxWorkers: count, minNodesForWorker: 0, nodesPerWorker: 1 }),
});
