import type { JobContainerKind } from '../../shared/container';
import type { Judgement } from '../../shared/verdict';
import type { Process } from '../model/snapshot';
import type { Allocation, SchedulerTestimony } from '../schedulers/evidence';
import type { Doubts } from './doubts';
import { judgement, type Hearing } from './hearing';

/** Slurm's SLUID. Not every `squeue` prints it, so its absence from an answer shows nothing. */
const OPAQUE_ID = /^s[0-9A-Z]{13}$/;

const SCHEDULER_NAMES: Record<JobContainerKind, string> = {
  slurm: 'Slurm',
  yarn: 'YARN',
  ducc: 'DUCC',
  pbs: 'PBS',
  htcondor: 'HTCondor',
  lsf: 'LSF',
};

/** What has become of a job that a process claims, by its cgroup or its launcher. */
export type Standing =
  | { state: 'current'; job: string; phrase: string }
  | { state: 'ended'; job: string; phrase: string; testimony: SchedulerTestimony }
  | { state: 'undecided'; doubt: Judgement };

interface Listing {
  allocation: Allocation;
  testimony: SchedulerTestimony;
}

function endOf({ endedAt }: Allocation): number {
  return endedAt ?? Infinity;
}

export class Jobs {
  readonly ends = new Map<string, number>();

  constructor(
    private readonly hearing: Hearing,
    private readonly doubts: Doubts,
  ) {}

  /** The latest, since a requeued job and a reused slot come back under the same name. */
  listingOf(kind: JobContainerKind, job: string): Listing | null {
    let latest: Listing | null = null;
    for (const testimony of this.hearing.evidence.testimonies) {
      if (testimony.containerKind !== kind) continue;
      for (const allocation of testimony.allocations) {
        if (allocation.kind !== 'job' || (allocation.id !== job && !allocation.aliases.includes(job)))
          continue;
        if (!latest || endOf(allocation) > endOf(latest.allocation)) latest = { allocation, testimony };
      }
    }
    return latest;
  }

  /** `members` gives the job's processes; it is called only for a job that no scheduler lists. */
  standingOf(kind: JobContainerKind, job: string, members: () => readonly Process[]): Standing {
    const key = `${kind}:${job}`;
    const listing = this.listingOf(kind, job);
    if (!listing) return this.unlisted(kind, job, members());

    const { allocation, testimony } = listing;
    const { id, endedAt } = allocation;
    if (endedAt === null)
      return { state: 'current', job: id, phrase: `job ${id}, which is live on this node` };
    this.ends.set(key, endedAt);
    return this.over(id, endedAt, `ended here at ${this.hearing.timeOf(endedAt)}`, testimony);
  }

  private over(job: string, endedAt: number, how: string, testimony: SchedulerTestimony): Standing {
    const phrase = `job ${job}, which ${how}`;
    return this.hearing.isWithinGrace(endedAt)
      ? { state: 'current', job, phrase: `${phrase} and may still be clearing up` }
      : { state: 'ended', job, phrase, testimony };
  }

  private unlisted(kind: JobContainerKind, job: string, members: readonly Process[]): Standing {
    const { hearing } = this;
    const key = `${kind}:${job}`;
    const remembered = hearing.input.jobEnds.get(key);
    if (remembered !== undefined) this.ends.set(key, remembered);
    const undecided = (reason: Judgement['reason'], why: string): Standing => ({
      state: 'undecided',
      doubt: judgement('unknown', reason, `It belongs to ${SCHEDULER_NAMES[kind]} job ${job}, ${why}`, job),
    });

    const witnesses = hearing.evidence.testimonies.filter(({ containerKind }) => containerKind === kind);
    const [testimony] = witnesses;
    if (!testimony) return undecided('scheduler-unavailable', 'which the console has no way to ask about');

    const firstSeenAt = members.reduce((first, member) => Math.min(first, member.firstSeenAt), Infinity);
    const doubt = witnesses.map((witness) => this.doubts.aboutTestimony(witness, firstSeenAt)).find(Boolean);
    if (doubt) return { state: 'undecided', doubt: { ...doubt, job } };
    if (remembered === undefined && OPAQUE_ID.test(job)) {
      return undecided('scheduler-unavailable', `a name that matches no job in ${testimony.label}'s answer`);
    }

    const foundAbsentAt = remembered ?? testimony.receivedAt ?? hearing.snapshot.receivedAt;
    this.ends.set(key, foundAbsentAt);
    if (hearing.input.lifetime === 'standing') {
      return this.over(job, foundAbsentAt, `had ended here by ${hearing.timeOf(foundAbsentAt)}`, testimony);
    }
    const youngest = members.reduce((last, member) => Math.max(last, hearing.startOf(member)), -Infinity);
    return hearing.isWithinGrace(Math.min(youngest, foundAbsentAt))
      ? undecided('unseen-history', 'which has ended, perhaps only just: it still starts processes')
      : { state: 'ended', job, phrase: `job ${job}, which ${testimony.label} no longer lists`, testimony };
  }
}
