import type { NodePublisher } from './node-publisher';
import type { NodeUpdate } from './protocol';

const GATHER_MS = 20;
/** Reading a larger message would keep the coordinator from its replies. */
const MAX_BATCH = 100;

/** Sends nodes' updates in batches. A coordinator that falls behind gets each node's latest, and no queue. */
export class Outbox {
  private readonly changed = new Set<NodePublisher>();
  private timer: NodeJS.Timeout | undefined;
  private unanswered = 0;

  constructor(private readonly send: (updates: NodeUpdate[]) => Promise<void>) {}

  sendSoon(publisher: NodePublisher): void {
    this.changed.add(publisher);
    // On a busy thread the timer may be long in coming.
    if (this.changed.size >= MAX_BATCH) this.sendBatch();
    else this.timer ??= setTimeout(() => this.sendBatch(), GATHER_MS);
  }

  /** Settles once the coordinator has them. */
  async sendNow(publishers: readonly NodePublisher[]): Promise<void> {
    for (let start = 0; start < publishers.length; start += MAX_BATCH) {
      const batch = publishers.slice(start, start + MAX_BATCH);
      for (const publisher of batch) this.changed.delete(publisher);
      await this.send(batch.map((publisher) => publisher.update()));
    }
  }

  forget(publisher: NodePublisher): void {
    this.changed.delete(publisher);
  }

  flush(): Promise<void> {
    return this.sendNow([...this.changed]);
  }

  close(): void {
    clearTimeout(this.timer);
    this.changed.clear();
  }

  private sendBatch(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.unanswered > 1 || this.changed.size === 0) return;
    this.unanswered++;
    void this.flush().then(() => {
      this.unanswered--;
      if (this.changed.size > 0) this.timer ??= setTimeout(() => this.sendBatch(), GATHER_MS);
    });
  }
}
