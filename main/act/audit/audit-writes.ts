import { HelperThread } from '../../base/helper-thread';
import type { Thread } from '../../base/threads';
import type { AuditNotify } from './audit-file';
import type { AuditLog, NewAuditEntry, StoredRequest } from './audit-log';
import type { AuditWritesApi } from './serve-writes';

/** What a request writes to the log. Each settles once it is on the disk. */
export interface AuditWrites {
  begin(request: StoredRequest): Promise<void>;
  append(entries: readonly NewAuditEntry[]): Promise<void>;
  finish(id: string): Promise<void>;
}

/** Each is written before the call returns, so nothing else that this thread logs can come first. */
export function writesAtOnce(log: AuditLog): AuditWrites {
  const now = (write: () => void): Promise<void> => new Promise((resolve) => resolve(write()));
  return {
    begin: (request) => now(() => log.begin(request)),
    append: (entries) => now(() => log.append(entries)),
    finish: (id) => now(() => log.finish(id)),
  };
}

/** A bulk reap waits for the disk several times for each node, which must not hold up replies. */
export class AuditWriteThread implements AuditWrites {
  private readonly thread: HelperThread<AuditWritesApi>;
  private readonly underWay = new Set<readonly NewAuditEntry[]>();

  constructor(home: string, start: () => Thread, notify: AuditNotify) {
    this.thread = new HelperThread({
      purpose: 'writes the audit log',
      start,
      listener: { notify },
      prepare: (remote) => remote.open(home),
    });
  }

  /** The entries that a reader of the log may not find yet. */
  get pending(): NewAuditEntry[] {
    return [...this.underWay].flat();
  }

  async begin({ id, clusterId, operator, action, deadline }: StoredRequest): Promise<void> {
    await this.thread.remote.begin({ id, clusterId, operator, action, deadline });
  }

  async append(entries: readonly NewAuditEntry[]): Promise<void> {
    if (entries.length === 0) return;
    this.underWay.add(entries);
    try {
      await this.thread.remote.append(entries);
    } finally {
      this.underWay.delete(entries);
    }
  }

  async finish(id: string): Promise<void> {
    await this.thread.remote.finish(id);
  }

  close(): Promise<void> {
    return this.thread.close((remote) => remote.close());
  }
}
