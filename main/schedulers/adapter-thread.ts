import { HelperThread } from '../base/helper-thread';
import { oncePerObject } from '../base/memoise';
import { unpack } from '../base/packed-list';
import type { Thread } from '../base/threads';
import { SharedConnections } from '../node/transport/shared-connections';
import type { Connection } from '../node/transport/transport';
import { createAdapter } from './create-adapter';
import type { AdaptersApi } from './serve-adapters';

/** Has a large cluster's scheduler answers, of many megabytes, read in another thread. */
export class AdapterThread {
  private readonly connections = new SharedConnections(async (...output) =>
    this.thread.remote.receiveOutput(...output),
  );
  private readonly numberOf = oncePerObject((connection: Connection) => this.connections.share(connection));
  private readonly thread: HelperThread<AdaptersApi>;
  private count = 0;

  constructor(
    start: () => Thread,
    private readonly isWorthIt: () => boolean,
  ) {
    this.thread = new HelperThread({
      purpose: "reads the scheduler's answers",
      start,
      listener: this.connections.api,
    });
  }

  readonly createAdapter: typeof createAdapter = (settings, { probing }) => {
    const here = createAdapter(settings, { probing });
    const choice = { id: ++this.count, settings, probing };
    return {
      ...here,
      ask: async (connection) => {
        if (!this.isWorthIt()) return here.ask(connection);
        const { jobs, nodes, ...rest } = await this.thread.remote.ask(choice, this.numberOf(connection));
        return { ...rest, jobs: await unpack(jobs), nodes: await unpack(nodes) };
      },
    };
  };

  close(): Promise<void> {
    return this.thread.close();
  }
}
