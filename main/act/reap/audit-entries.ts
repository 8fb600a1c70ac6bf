import type { AuditEntry, ReapResult } from '../../../shared/contract/reap';
import { parseProcessId, type ProcessView } from '../../../shared/process';
import type { NewAuditEntry } from '../audit/audit-log';

const MAX_ARGS_CHARACTERS = 4096;

export type Heading = Pick<AuditEntry, 'cluster' | 'requestId' | 'operator'>;

/** The columns that say which process an entry is about, and what the evidence was. */
export function subjectOf(id: string, view: ProcessView | null): Partial<NewAuditEntry> {
  const { host, pid } = parseProcessId(id) ?? {};
  return {
    host,
    pid,
    processId: id,
    user: view?.user,
    args: view?.args.slice(0, MAX_ARGS_CHARACTERS),
    verdict: view?.verdict,
    reason: view?.reason,
    evidence: view?.explanation,
  };
}

export function resultsIn(entries: readonly NewAuditEntry[]): ReapResult[] {
  return entries.flatMap(({ processId, outcome, detail = null, host, pid, user = null, args = null }) =>
    processId && outcome
      ? [{ id: processId, outcome, detail, host: host ?? '', pid: pid ?? 0, user, args }]
      : [],
  );
}

/** Values that a user can choose come last, quoted, so that they cannot pass for another field. */
export function syslogLineOf(entry: NewAuditEntry): string {
  const { event, action, outcome, requestId, operator, pid, user, reason, args } = entry;
  return Object.entries({ event, action, outcome, request: requestId, operator, pid, user, reason, args })
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([name, value]) => `${name}=${/^[\w.:@-]+$/.test(String(value)) ? value : JSON.stringify(value)}`)
    .join(' ');
}
