import type { OutsideJob } from '../../../shared/contract/rogues';
import { describeOutsideJob } from '../../../shared/outside-job';
import { outsideJobsIn } from '../../fleet/outside-jobs';
import { subjectOf } from '../reap/audit-entries';
import type { Actions } from './actions';
import { ruleFor } from './rule-match';

const EVERY_MS = 5000;
const REMEMBERED_MS = 3_600_000;

/** Lets rules report work outside its owner's job, once for each job and node. It is not rogue, so nothing ends it. */
export class OutsideJobNotices {
  private readonly lastSeen = new Map<string, number>();
  private lookedAt = -Infinity;

  constructor(private readonly actions: Actions) {}

  async pass(): Promise<void> {
    const { fleet, clock } = this.actions.context;
    const now = clock.monotonic();
    const isWanted = this.actions.mode !== 'off' && fleet.policy.enforcement.rules.some(({ flags }) => flags);
    if (!isWanted || now - this.lookedAt < EVERY_MS) return;
    this.lookedAt = now;
    for (const work of await outsideJobsIn(fleet)) this.consider(work, now);
    for (const [key, at] of this.lastSeen) if (now - at > REMEMBERED_MS) this.lastSeen.delete(key);
  }

  private consider(work: OutsideJob, now: number): void {
    const { actions } = this;
    const { fleet } = actions.context;
    const { host, job, lead, holdings } = work;
    const rule = ruleFor(fleet.policy.enforcement.rules, lead, holdings, fleet.nodes.get(host)?.names);
    if (!rule) return;
    const key = JSON.stringify([rule.name, host, job]);
    if (!this.lastSeen.has(key) && !actions.pastOf(lead.id).some(({ event }) => event === 'notice')) {
      actions.record(`policy:${rule.name}`, 'notice', rule.action, [subjectOf(lead.id, lead)]);
      const message = `${rule.name} matches: ${describeOutsideJob(work)}`;
      actions.announce({ event: 'notice', message, rule: rule.name, processes: [lead] });
    }
    this.lastSeen.set(key, now);
  }
}
