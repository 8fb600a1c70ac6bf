import { connectRpc, type Remote, unawaited } from '../../base/rpc';
import type { Thread } from '../../base/threads';
import type { HistoryApi, HistoryListener } from './serve-history';

/** The way to a history file in another thread, which starts at the first use and again after a crash. */
export class HistoryThread {
  private running: { thread: Thread; remote: Remote<HistoryApi> } | null = null;
  private isClosed = false;

  constructor(
    readonly path: string,
    private readonly start: () => Thread,
    private readonly listener: HistoryListener,
  ) {}

  get file(): Remote<HistoryApi> {
    if (this.isClosed) throw new Error('the cluster has been closed');
    if (this.running) return this.running.remote;
    const thread = this.start();
    const remote = connectRpc<HistoryApi>(thread.port, this.listener);
    this.running = { thread, remote };
    void thread.ended.then((cause) => {
      this.running = null;
      remote.$close(new Error(`the thread that holds the history was lost: ${cause}`));
    });
    unawaited(remote.open(this.path));
    return remote;
  }

  async close(): Promise<void> {
    const { running } = this;
    this.isClosed = true;
    await running?.remote.close().catch(() => {});
    await running?.thread.stop();
  }
}
