import { connectRpc, unawaited } from '../../base/rpc';
import type { Port } from '../../base/threads';
import type { AuditNotify } from './audit-file';
import { AuditLog } from './audit-log';

export interface AuditWritesApi extends Pick<AuditLog, 'begin' | 'append' | 'finish' | 'close'> {
  open(home: string): void;
}

export function serveAuditWrites(port: Port): void {
  let log: AuditLog;
  const api: AuditWritesApi = {
    open(home) {
      log = new AuditLog(home, (key, message) => unawaited(engine.notify(key, message)));
    },
    begin: (request) => log.begin(request),
    append: (entries) => log.append(entries),
    finish: (id) => log.finish(id),
    close: () => log.close(),
  };
  const engine = connectRpc<{ notify: AuditNotify }>(port, api);
}
