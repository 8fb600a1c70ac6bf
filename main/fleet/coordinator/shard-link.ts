import { setMaxListeners } from 'node:events';
import pTimeout from 'p-timeout';
import { abortable } from '../../base/abortable';
import { connectRpc, type Remote, unawaited } from '../../base/rpc';
import type { Thread } from '../../base/threads';
import { RemoteConnections } from '../../node/transport/remote-connections';
import type { CoordinatorApi, ShardApi } from '../shard/protocol';

export interface LinkListener extends Omit<CoordinatorApi, 'receiveOutput'> {
  /** It has fallen silent, or answers again. */
  onLate(): void;
  onEnded(cause: string): void;
}

const TICK_MS = 1000;
const LATE_AFTER_TICKS = 5;
const HUNG_AFTER_TICKS = 30;
const CLOSING_MS = 3000;

function abortedOnSilence(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

/** The coordinator's end of one thread's life as a shard. */
export class ShardLink {
  readonly remote: Remote<ShardApi>;
  readonly connections: RemoteConnections = new RemoteConnections(() => this.remote);
  private answering = abortedOnSilence();
  /** Counted in ticks, so that time in which this thread stood still is not held against the shard. */
  private silentTicks = 0;
  private isClosing = false;
  private isEnded = false;
  private readonly timer = setInterval(() => this.tick(), TICK_MS).unref();

  constructor(
    private readonly thread: Thread,
    private readonly listener: LinkListener,
  ) {
    const { port } = thread;
    const listen = (handle: (message: unknown) => void): void =>
      port.listen((message) => {
        if (this.isEnded) return;
        this.heard();
        handle(message);
      });
    // Its nodes may have gone to another shard.
    const update: CoordinatorApi['update'] = (updates) =>
      this.isClosing ? undefined : listener.update(updates);
    this.remote = connectRpc(
      { post: (message) => port.post(message), listen },
      { ...listener, update, receiveOutput: this.connections.receive },
    );
    void thread.ended.then((cause) => this.fail(cause));
  }

  get isAnswering(): boolean {
    return !this.answering.signal.aborted;
  }

  /** Rejects as soon as the shard is late, so that no reply waits for one that hangs. */
  async call<Value>(request: (remote: Remote<ShardApi>) => Promise<Value>): Promise<Value> {
    const { signal } = this.answering;
    signal.throwIfAborted();
    return abortable(request(this.remote), signal);
  }

  async close(): Promise<void> {
    this.isClosing = true;
    const closed = this.call((remote) => remote.close());
    await pTimeout(closed, { milliseconds: CLOSING_MS }).catch(() => {});
    await this.end(new Error('closed'));
  }

  private heard(): void {
    this.silentTicks = 0;
    if (this.isAnswering) return;
    this.answering = abortedOnSilence();
    this.listener.onLate();
  }

  private tick(): void {
    if (++this.silentTicks === 2) unawaited(this.remote.ping());
    if (this.silentTicks === HUNG_AFTER_TICKS) this.fail(`it did not answer for ${HUNG_AFTER_TICKS} s`);
    if (this.silentTicks !== LATE_AFTER_TICKS) return;
    this.answering.abort(new Error('the thread that watches it does not answer'));
    this.listener.onLate();
  }

  private fail(cause: string): void {
    if (this.isEnded) return;
    void this.end(new Error('the thread that watches it was lost'));
    this.listener.onEnded(cause);
  }

  private end(cause: Error): Promise<void> {
    this.isEnded = true;
    clearInterval(this.timer);
    this.answering.abort(cause);
    this.remote.$close(cause);
    return this.thread.stop();
  }
}
