import type { AuditPage } from '../../../shared/contract/reap';
import { connectRpc } from '../../base/rpc';
import type { Port } from '../../base/threads';
import { type EntryQuery, queryFile, reapsIn } from './audit-query';

export interface AuditQueryApi {
  query(file: string, query: EntryQuery): { page: AuditPage; damage: string | null };
  reapsIn: typeof reapsIn;
}

/** A search of a long log reads all of it. */
export function serveAuditQueries(port: Port): void {
  const api: AuditQueryApi = {
    reapsIn,
    query(file, query) {
      let damage: string | null = null;
      const page = queryFile(file, query, (message) => (damage = message));
      return { page, damage };
    },
  };
  connectRpc(port, api);
}
