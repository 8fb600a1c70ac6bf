import type { OwnPast, OwnProcess } from '../../../shared/contract/own';
import type { AuditEntry } from '../../../shared/contract/reap';
import type { ProcessView } from '../../../shared/process';
import type { Reason, ROGUE_REASONS } from '../../../shared/verdict';

/** Fixed words, since a verdict's own evidence can name another user's job, process or GPU. */
const WHY_ROGUE: Record<(typeof ROGUE_REASONS)[number], string> = {
  'job-ended': 'It was left behind by a job that has ended.',
  container: 'It runs in a container that the scheduler did not start.',
  'predates-allocation': 'It started before you were given this node.',
  'over-limit': 'Your use of this login node is over its limit.',
  'rogue-parent': 'It was started by a process that runs outside the scheduler.',
  'no-allocation': 'No job or reservation of yours covers it.',
};

export function whyForOwner(reason: Reason | null): string | null {
  return (WHY_ROGUE as Partial<Record<string, string>>)[reason ?? ''] ?? null;
}

export function ownProcessOf(view: ProcessView): OwnProcess {
  const { id, host, pid, args, name, verdict, cpuPercent, rssBytes, ageSeconds } = view;
  return { id, host, pid, args: args || name, verdict, cpuPercent, rssBytes, ageSeconds };
}

/** What was done to the user's processes, and their limits. What was only considered is left out. */
export function ownActionsIn(entries: readonly AuditEntry[], user: string): OwnPast['actions'] {
  return entries.flatMap(({ at, host, pid, args, action, outcome, operator, reason, ...entry }) => {
    if (entry.user !== user || host === null || outcome === null) return [];
    if (entry.event !== 'outcome' && (entry.event !== 'limit' || outcome !== 'applied')) return [];
    if (outcome === 'spared' || outcome === 'denied' || outcome === 'already-gone') return [];
    const by = entry.requestId.startsWith(OWN_REQUEST)
      ? 'you'
      : /^(policy|epilog):/.test(operator)
        ? 'a rule'
        : 'an operator';
    return {
      at,
      host,
      pid,
      args: args ?? (entry.event === 'limit' ? 'all of yours there' : ''),
      action,
      outcome,
      by,
      why: whyForOwner(reason),
    };
  });
}

/** How the id of an owner's own reap starts. */
export const OWN_REQUEST = 'own:';
