import { connectRpc, type Remote, unawaited } from './rpc';
import type { Thread } from './threads';

export interface HelperOptions<Api extends object> {
  /** For messages: "the thread that …". */
  purpose: string;
  start(): Thread;
  /** What the thread may call. */
  listener: object;
  /** The first call to each new thread. */
  prepare?(remote: Remote<Api>): Promise<unknown>;
}

/** A thread that starts at its first use, and again after a crash. The calls that it had under way fail. */
export class HelperThread<Api extends object> {
  private running: { thread: Thread; remote: Remote<Api> } | null = null;
  private isClosed = false;

  constructor(private readonly options: HelperOptions<Api>) {}

  get remote(): Remote<Api> {
    const { options } = this;
    if (this.isClosed) throw new Error('the cluster has been closed');
    if (this.running) return this.running.remote;
    const thread = options.start();
    const remote = connectRpc<Api>(thread.port, options.listener);
    this.running = { thread, remote };
    void thread.ended.then((cause) => {
      this.running = null;
      remote.$close(new Error(`the thread that ${options.purpose} was lost: ${cause}`));
    });
    unawaited(options.prepare?.(remote));
    return remote;
  }

  /** `finish` is the last call, if the thread runs. */
  async close(finish?: (remote: Remote<Api>) => Promise<unknown>): Promise<void> {
    const { running } = this;
    this.isClosed = true;
    if (!running) return;
    await finish?.(running.remote).catch(() => {});
    running.remote.$close(new Error('the cluster has been closed'));
    await running.thread.stop();
  }
}
