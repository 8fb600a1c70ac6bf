import { operatorOfRule } from '../../../shared/rule-operator';
import type { Rule } from '../../config/policy/enforcement-settings';
import { A_NOTICE, gate } from '../../rules/gate';
import { subjectOf } from '../reap/audit-entries';
import { describeFlaggedWork, type FlaggedWork, flaggedWorkIn } from './flagged-work';
import { MatchTimes } from './match-times';
import type { RuleLimitParts, RuleLimits } from './rule-limits';

const EVERY_MS = 5000;
/** The breaker hears of a match this long before its limit, so that it trips before the first of many. */
const BREAKER_LEAD_MS = 30_000;
const REMEMBERED_MS = 3_600_000;

interface FlagRuleParts extends Omit<RuleLimitParts, 'limits'> {
  ruleLimits: RuleLimits;
}

/** Applies the rules to flagged work that is not rogue, so nothing ends it. Each job and node is reported once. */
export class FlagRules {
  private readonly times = new MatchTimes();
  private readonly lastSeen = new Map<string, number>();
  private lookedAt = -Infinity;

  constructor(private readonly parts: FlagRuleParts) {}

  async pass(): Promise<void> {
    const { actions, breaker, ruleLimits } = this.parts;
    const { fleet, clock } = actions.context;
    const now = clock.monotonic();
    if (actions.mode === 'off' || now - this.lookedAt < EVERY_MS) return;
    this.lookedAt = now;
    const { rules } = fleet.policy.enforcement;
    const found = await flaggedWorkIn(fleet, rules);
    this.times.startLook(now);
    const due = found.flatMap((work) => {
      const [rule, node] = [rules[work.rule], fleet.nodes.get(work.host)];
      if (!rule || !node || gate(A_NOTICE, this.parts.protectionsOf(node, work.user, 'shadow'))) return [];
      const key = JSON.stringify([rule.name, rule.action, work.host, work.user, work.job]);
      const heldMs = this.times.heldForMs(key);
      const isLimit = rule.action === 'limit';
      const dueMs = isLimit ? Math.max(rule.for, BREAKER_LEAD_MS) : rule.for;
      if (heldMs < dueMs - (isLimit ? BREAKER_LEAD_MS : 0)) return [];
      const isNew = !this.lastSeen.has(key);
      if (isNew && !isLimit) this.notify(rule, work);
      // Many at once are more often a scheduler that has stopped confining its jobs.
      else if (isNew) breaker.noteTurn(work.host, work.user);
      this.lastSeen.set(key, now);
      return isLimit && heldMs >= dueMs
        ? [{ rule, node, lead: work.lead, reason: describeFlaggedWork(work) }]
        : [];
    });
    for (const [key, at] of this.lastSeen) if (now - at > REMEMBERED_MS) this.lastSeen.delete(key);
    await Promise.all(due.map(({ rule, ...cause }) => ruleLimits.apply(rule, cause)));
  }

  private notify({ name, action, silent }: Rule, work: FlaggedWork): void {
    const { actions } = this.parts;
    const { lead } = work;
    if (actions.pastOf(lead.id).some(({ event }) => event === 'notice')) return;
    actions.record(operatorOfRule(name), 'notice', action, [subjectOf(lead.id, lead)]);
    const message = `${name} matches: ${describeFlaggedWork(work)}`;
    actions.announce({ event: 'notice', message, rule: name, silent, processes: [lead] });
  }
}
