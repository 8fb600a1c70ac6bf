import { formatDateTime, formatTime } from '../../shared/format';
import type { Judgement, Reason, Verdict } from '../../shared/verdict';
import { listsNode } from '../config/inventory/host-match';
import type { Policy } from '../config/policy/policy';
import type { NodeSnapshot, Process } from '../node/model/snapshot';
import type { Allocation, SchedulerEvidence } from '../schedulers/evidence';
import type { JudgingInput } from './judging';
import { ownersIn, usersNamedIn, type Owner } from './owners';

const NO_FLAGS = Object.freeze([]);

export function judgement(
  verdict: Verdict,
  reason: Reason,
  explanation: string,
  job: string | null = null,
): Judgement {
  return { verdict, reason, explanation, job, flags: NO_FLAGS };
}

/** The evidence may have been gathered under another policy: before an edit, or for a preview of one. */
function evidenceUnder({ policy, evidence }: JudgingInput): SchedulerEvidence {
  if (policy.scheduler === 'none') return { mode: 'none', answers: [] };
  return evidence.mode === 'none' ? { mode: 'searching', answers: [] } : evidence;
}

/** One judging of one frame. Rules read the time only through it, so it knows when a verdict can next change. */
export class RuleContext {
  readonly host: string;
  readonly snapshot: NodeSnapshot;
  readonly evidence: SchedulerEvidence;
  readonly policy: Policy;
  readonly ownerOf: (process: Process) => Owner | null;
  validUntil = Infinity;
  readonly hostNames: string[];

  constructor(readonly input: JudgingInput) {
    ({ host: this.host, snapshot: this.snapshot, policy: this.policy } = input);
    this.evidence = evidenceUnder(input);
    this.ownerOf = ownersIn(input.snapshot, (uid) => this.knowsByNumber(uid));
    this.hostNames = [input.host, input.snapshot.facts.hostname, ...(input.otherNames ?? [])];
  }

  /** Whether a monotonic moment is still to come. */
  isBefore(moment: number): boolean {
    if (moment <= this.snapshot.receivedAt) return false;
    this.validUntil = Math.min(this.validUntil, moment);
    return true;
  }

  isWithinGrace(endedAt: number | null): boolean {
    return endedAt === null || this.isBefore(endedAt + this.policy.jobEndGraceMs);
  }

  /** Whether it is live, or its processes may still be clearing up. */
  isCurrent({ endedAt, windDownMs = 0 }: Pick<Allocation, 'endedAt' | 'windDownMs'>): boolean {
    return endedAt === null || this.isWithinGrace(endedAt + windDownMs);
  }

  startOf(process: Process): number {
    return this.snapshot.receivedAt - (this.snapshot.uptimeSeconds - process.startSeconds) * 1000;
  }

  fromWallClock(at: number): number {
    return this.snapshot.receivedAt + (at - this.input.now);
  }

  /** A monotonic moment as people read it. It is never "2 s ago", since a verdict outlives its frame. */
  timeOf(moment: number): string {
    const at = Math.round(this.input.now + (moment - this.snapshot.receivedAt));
    const today = new Date(at).toDateString() === new Date(this.input.now).toDateString();
    return today ? formatTime(at, { seconds: true }) : formatDateTime(at);
  }

  /** Whether a scheduler or the policy speaks of this uid, which is then someone's own whatever the node calls it. */
  private knowsByNumber(uid: number): boolean {
    const digits = String(uid);
    return (
      usersNamedIn(this.policy).includes(digits) ||
      this.evidence.answers.some(
        ({ active, allocations }) =>
          active.byUser.has(digits) || allocations.some((held) => held.uid === uid || held.user === digits),
      )
    );
  }

  isAmong(hosts: ReadonlySet<string>): boolean {
    return listsNode(hosts, this.hostNames);
  }
}
