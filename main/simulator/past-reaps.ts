import type { Delivery } from '../../shared/contract/notices';
import type { AuditEntry } from '../../shared/contract/reap';
import { operatorOfRule } from '../../shared/rule-operator';
import { USERS } from './accounts';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;

export interface PastReap {
  /** Newest first. */
  entries: AuditEntry[];
  notices: Delivery[];
}

/** The same for a whole day: each user was warned and reaped once, and the mail of one came back. */
export function simulatePastReaps(cluster: string, hosts: readonly string[], now: number): PastReap[] {
  return USERS.map(({ name: user, uid }, index) => {
    const bounces = index === 2;
    const at = (Math.floor(now / DAY_MS) - (bounces ? 5 : 1)) * DAY_MS + (1380 - index * 47) * MINUTE_MS;
    const [host, pid, requestId, due] = [
      hosts[index % hosts.length] ?? '',
      uid * 11,
      `demo-${user}`,
      at + 15 * MINUTE_MS,
    ];
    const subject = {
      cluster,
      operator: operatorOfRule('leftovers'),
      host,
      processId: `${host}:demo:${pid}:1`,
      pid,
      user,
      args: 'python train.py --epochs 200',
      verdict: 'rogue',
      reason: 'job-ended',
      evidence: `It was left behind by job ${uid + 7000}, which ended 4m 10s ago`,
    } as const;
    const atDeadline = { ...subject, requestId: `${requestId}/${host}`, at: due };
    const detail = 'the owner has no terminal here';
    const mail = (kind: 'warning' | 'reaped', createdAt: number, fate: string): Delivery => ({
      id: `${requestId}-${kind}`,
      kind,
      user,
      channel: 'mail',
      to: `${user}@example.org`,
      state: bounces ? 'failed' : 'simulated',
      subject: `[${cluster}] 1 process of ${user} on ${host} ${fate} ended`,
      attempts: 1,
      createdAt,
      at: createdAt + 30_000,
      detail: bounces ? '550 no such mailbox' : null,
    });
    return {
      entries: [
        {
          ...atDeadline,
          sequence: 3,
          event: 'outcome',
          action: 'terminate',
          outcome: 'gone',
          detail: 'after TERM',
        },
        { ...atDeadline, sequence: 2, event: 'intent', action: 'TERM', outcome: null, detail: null },
        {
          ...subject,
          requestId,
          at,
          sequence: 1,
          event: 'outcome',
          action: 'warn',
          outcome: 'warned',
          detail,
        },
      ],
      notices: [mail('warning', at, 'will be'), mail('reaped', due, 'was')],
    };
  });
}
