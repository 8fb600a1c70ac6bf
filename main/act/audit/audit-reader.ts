import type { AuditPage } from '../../../shared/contract/reap';
import { HelperThread } from '../../base/helper-thread';
import type { ClusterContext } from '../../cluster/context';
import type { AuditLog } from './audit-log';
import type { EntryQuery } from './audit-query';
import type { AuditQueryApi } from './serve-queries';

/** Searches the log in a thread. By default it gives the entries of the open cluster's kind, simulated or real. */
export class AuditReader {
  private readonly thread: HelperThread<AuditQueryApi>;

  constructor(
    private readonly context: ClusterContext,
    private readonly log: AuditLog,
  ) {
    this.thread = new HelperThread({
      purpose: 'reads the audit log',
      start: () => context.startThread('audit'),
      listener: {},
    });
  }

  async query(query: EntryQuery): Promise<AuditPage> {
    const path = this.log.currentPath();
    if (path === null) return { entries: [], next: null };
    const simulated = query.cluster === undefined ? this.context.cluster.simulated : undefined;
    const { page, damage } = await this.thread.remote.query(path, { simulated, ...query });
    if (damage !== null) this.context.notify('audit-damaged', damage);
    return page;
  }

  async reaps(since: number, until: number): Promise<ReturnType<AuditQueryApi['reapsIn']>> {
    const path = this.log.currentPath();
    const { id, name } = this.context.cluster;
    return path === null ? [] : this.thread.remote.reapsIn(path, { id, name }, since, until);
  }

  close(): Promise<void> {
    return this.thread.close();
  }
}
