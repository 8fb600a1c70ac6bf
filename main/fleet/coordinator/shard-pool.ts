import type { Thread } from '../../base/threads';
import { type LinkListener, ShardLink } from './shard-link';

export interface ShardThreads {
  /** How many worker threads may be started. With none, one shard in this thread takes all nodes. */
  maxWorkers: number;
  /** A smaller cluster stays in this thread. */
  minNodesForWorker: number;
  nodesPerWorker: number;
  start(inWorker: boolean): Thread;
  /** For the schedulers of a cluster that fills a worker. */
  startAdapters(): Thread;
}

/** A place for nodes, which outlasts the threads that serve it. */
export interface ShardSlot {
  readonly index: number;
  readonly inWorker: boolean;
  /** Null between a thread's end and the next one's start. */
  link: ShardLink | null;
  nodeCount: number;
}

export interface PoolListener extends Omit<LinkListener, 'onLate' | 'onEnded'> {
  /** A thread has started, and knows nothing yet. */
  onStarted(slot: ShardSlot): void;
  onLate(slot: ShardSlot): void;
  onEnded(slot: ShardSlot, cause: string): void;
}

const FIRST_RESTART_MS = 500;
const LAST_RESTART_MS = 30_000;
/** After this long a thread's end is no longer taken for a repeat. */
const SETTLED_MS = 60_000;

/** Spreads nodes over shards, and restarts those that end. */
export class ShardPool {
  slots: ShardSlot[] = [];
  private isSingle = false;
  private readonly restarts = new Map<ShardSlot, NodeJS.Timeout>();
  private readonly closing: Promise<void>[] = [];

  constructor(
    private readonly threads: ShardThreads,
    private readonly listener: PoolListener,
  ) {}

  /** Adds the shards that a cluster of this size should have. */
  growFor(nodeCount: number): void {
    const { maxWorkers, minNodesForWorker, nodesPerWorker } = this.threads;
    const wanted =
      nodeCount < minNodesForWorker ? 0 : Math.min(maxWorkers, Math.ceil(nodeCount / nodesPerWorker));
    if (this.slots.length === 0) this.add(wanted > 0);
    while (!this.isSingle && this.slots.filter(({ inWorker }) => inWorker).length < wanted) this.add(true);
  }

  /** The emptiest worker, if there is one. */
  takeSlot(): ShardSlot {
    const slot = this.slots.reduce((best, each) =>
      each.inWorker && (!best.inWorker || each.nodeCount < best.nodeCount) ? each : best,
    );
    slot.nodeCount++;
    return slot;
  }

  /** Ends all shards but the first, for good. */
  keepOnlyFirst(): void {
    this.isSingle = true;
    for (const slot of this.slots.splice(1)) this.stop(slot);
  }

  async close(): Promise<void> {
    for (const slot of this.slots) this.stop(slot);
    await Promise.all(this.closing);
  }

  private add(inWorker: boolean): void {
    const slot: ShardSlot = { index: this.slots.length, inWorker, link: null, nodeCount: 0 };
    this.slots.push(slot);
    this.start(slot, FIRST_RESTART_MS);
  }

  private start(slot: ShardSlot, restartMs: number): void {
    const { listener } = this;
    const startedAt = performance.now();
    slot.link = new ShardLink(this.threads.start(slot.inWorker), {
      ...listener,
      onLate: () => listener.onLate(slot),
      onEnded: (cause) => {
        if (!slot.link) return;
        slot.link = null;
        const delay = performance.now() - startedAt > SETTLED_MS ? FIRST_RESTART_MS : restartMs;
        this.restarts.set(
          slot,
          setTimeout(() => this.start(slot, Math.min(2 * delay, LAST_RESTART_MS)), delay),
        );
        listener.onEnded(slot, cause);
      },
    });
    listener.onStarted(slot);
  }

  private stop(slot: ShardSlot): void {
    clearTimeout(this.restarts.get(slot));
    if (slot.link) this.closing.push(slot.link.close());
    slot.link = null;
  }
}
