import type { OwnerNoticeKind } from '../../../shared/contract/notices';
import type { ProcessView } from '../../../shared/process';
import { operatorOfRule } from '../../../shared/rule-operator';
import type { NewAuditEntry } from '../audit/audit-log';
import type { ServiceEvent } from '../enforce/events';
import type { StoredWarning } from '../enforce/state';
import { fateOf } from '../enforce/warning-text';
import type { NoticeItem } from '../outbox/outbox';

/** Something that its owner should hear of. */
export interface News {
  kind: OwnerNoticeKind;
  user: string;
  item: NoticeItem;
}

const MOST_ARGS_CHARACTERS = 200;

function processOf(id: string, pid: number, args: string | null): NoticeItem['process'] {
  return { id, pid, args: args?.slice(0, MOST_ARGS_CHARACTERS) ?? null };
}

/** Null where nothing reached the process. */
function whatReached({ action, outcome, detail }: NewAuditEntry, signal: string | undefined): string | null {
  if (outcome === 'gone') return 'ended';
  if (signal === undefined || action === 'warn') return null;
  if (outcome === 'applied' && action !== 'signal')
    return (
      { pause: 'paused', resume: 'resumed', renice: 'given another priority' }[action] ?? `sent ${signal}`
    );
  if (outcome === 'unconfirmed') return `perhaps sent ${signal}`;
  const wasSent = outcome === 'applied' || outcome === 'survived' || detail?.startsWith('after ');
  return wasSent ? `sent ${/^after (\w+),/.exec(detail ?? '')?.[1] ?? signal}` : null;
}

/** From the audit entries of one request, which an earlier release may have begun. */
export function newsOfReap(entries: readonly NewAuditEntry[], mask: (text: string) => string): News[] {
  const signals = new Map(
    entries.filter(({ event }) => event === 'intent').map(({ processId, action }) => [processId, action]),
  );
  return entries.flatMap((entry): News[] => {
    const { at, event, requestId, processId, host, pid, user, args, reason, evidence, operator } = entry;
    const text = event === 'outcome' ? whatReached(entry, signals.get(processId)) : null;
    if (text === null || !processId || !host || !pid || !user) return [];
    const process = processOf(processId, pid, args ? mask(args) : null);
    return [
      { kind: 'reaped', user, item: { at, text, requestId, host, process, reason, evidence, operator } },
    ];
  });
}

export function newsOfWarning(
  at: number,
  {
    requestId,
    operator,
    deadline,
    action,
  }: Pick<StoredWarning, 'requestId' | 'operator' | 'deadline' | 'action'>,
  processes: readonly ProcessView[],
): News[] {
  const common = { at, text: fateOf(action), requestId, operator, deadline };
  return processes.map(({ id, host, user, pid, args, reason, explanation }) => ({
    kind: 'warning',
    user,
    item: { ...common, host, process: processOf(id, pid, args), reason, evidence: explanation },
  }));
}

export function newsOfEvent(event: ServiceEvent): News[] {
  const at = Date.parse(event.time);
  switch (event.event) {
    case 'limit':
    case 'lifted':
    case 'step':
    case 'forgiven': {
      const { message: text, user, host, operator } = event;
      const evidence = event.event === 'limit' || event.event === 'step' ? event.reason : null;
      const requestId = 'id' in event ? event.id : undefined;
      return [{ kind: 'limit', user, item: { at, text, requestId, host, operator, evidence } }];
    }
    case 'notice': {
      const [lead] = event.processes;
      const user = event.job?.user ?? lead?.user;
      if (user === undefined) return [];
      const about = { host: event.job?.hosts ?? lead?.host, evidence: lead?.explanation };
      const item = { ...about, at, text: event.message, operator: operatorOfRule(event.rule) };
      return [{ kind: 'notice', user, item }];
    }
    default:
      return [];
  }
}

/** For a preview. */
export function madeUpItem(kind: OwnerNoticeKind, user: string, at: number): NoticeItem {
  const common = {
    at,
    host: 'n07',
    operator: operatorOfRule('example'),
    evidence: `${user} has no job on n07`,
  };
  if (kind === 'limit') return { ...common, text: `${user} is limited to 100% CPU on n07 for 30m` };
  if (kind === 'notice')
    return { ...common, text: `example matches 1 process of ${user} on n07, from 4711 (python train.py)` };
  const process = { id: '', pid: 4711, args: 'python train.py' };
  return { ...common, text: 'ended', process, ...(kind === 'warning' && { deadline: at + 900_000 }) };
}
