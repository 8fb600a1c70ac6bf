import type { Caps } from '../../../shared/contract/limits';
import { formatDuration } from '../../../shared/format';
import { describeCaps } from '../../../shared/limits';
import type { ProcessView } from '../../../shared/process';
import { operatorOfRule } from '../../../shared/rule-operator';
import { doublingDelay } from '../../base/retry-delay';
import type { Rule } from '../../config/policy/enforcement-settings';
import type { FleetNode } from '../../fleet/fleet';
import { A_RULE, gate, type Protection } from '../../rules/gate';
import { subjectOf } from '../reap/audit-entries';
import type { Actions } from './actions';
import type { Breaker } from './breaker';
import type { Limits } from './limits/limits';

const FIRST_RETRY_MS = 5000;
const LAST_RETRY_MS = 3_600_000;

export interface RuleLimitParts {
  actions: Actions;
  breaker: Breaker;
  limits: Limits;
  /** What keeps rules from all that a user runs on a node. */
  protectionsOf(node: FleetNode, user: string, as: 'live' | 'shadow'): Protection[];
}

/** What has earned its owner a limit. */
export interface LimitCause {
  node: FleetNode;
  lead: ProcessView;
  /** The owner reads it. */
  reason: string;
}

/** Carries out `action: limit`, which caps a user on a node, however many of their processes match. */
export class RuleLimits {
  private readonly tries = new Map<string, { failures: number; nextAt: number }>();

  constructor(private readonly parts: RuleLimitParts) {}

  /** Call for as long as the rule matches: a limit that has ended is set again. */
  async apply(rule: Rule, cause: LimitCause): Promise<void> {
    const { actions, limits } = this.parts;
    const { clock } = actions.context;
    const { node, lead, reason } = cause;
    const { user } = lead;
    const as = actions.mode === 'shadow' ? 'shadow' : 'live';
    const key = JSON.stringify([as, rule.name, rule.limit, node.host.name, user]);
    const { failures = 0, nextAt = -Infinity } = this.tries.get(key) ?? {};
    const objection = (): string | null =>
      gate(A_RULE, this.parts.protectionsOf(node, user, as))?.why ?? null;
    if (!rule.limit || clock.monotonic() < nextAt || objection() !== null) return;

    const caps = { cpuPercent: rule.limit.cpuPercent ?? null, memoryBytes: rule.limit.memory ?? null };
    const forMs = rule.limit.for;
    let hasFailed = true;
    this.tries.set(key, { failures, nextAt: Infinity });
    try {
      if (as === 'shadow') {
        await this.shadow(rule, cause, caps, forMs);
        hasFailed = false;
      } else {
        const [operator, until] = [operatorOfRule(rule.name), clock.now() + forMs];
        const order = { node, user, caps, until, operator, reason, objection, silent: rule.silent };
        hasFailed = (await limits.impose({ ...order, automatic: true })).outcome === 'denied';
      }
    } finally {
      const now = clock.monotonic();
      const waitMs = hasFailed ? doublingDelay(failures, FIRST_RETRY_MS, LAST_RETRY_MS) : FIRST_RETRY_MS;
      for (const [other, tried] of this.tries)
        if (now - tried.nextAt > LAST_RETRY_MS) this.tries.delete(other);
      const nextTry = now + (as === 'shadow' && !hasFailed ? forMs : waitMs);
      this.tries.set(key, { failures: hasFailed ? failures + 1 : 0, nextAt: nextTry });
    }
  }

  private async shadow({ name, action }: Rule, cause: LimitCause, caps: Caps, forMs: number): Promise<void> {
    const { actions, breaker, limits } = this.parts;
    const { node, lead, reason } = cause;
    if (actions.pastOf(lead.id).some((entry) => entry.event === 'shadow' && entry.action === action)) return;
    const { obstacle } = await limits.plan(node, lead.user, caps);
    const detail = obstacle ?? (breaker.halted ? 'the circuit breaker would have to be reset first' : null);
    actions.record(operatorOfRule(name), 'shadow', action, [{ ...subjectOf(lead.id, lead), detail }]);
    const terms = `${describeCaps(caps)} for ${formatDuration(forMs / 1000)}`;
    const message = `${name} would limit ${lead.user} on ${lead.host} to ${terms}: ${reason}${detail ? `; but ${detail}` : ''}`;
    actions.announce({ event: 'shadow', message, action, rule: name, processes: [lead] });
  }
}
