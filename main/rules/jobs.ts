import type { JobContainerKind } from '../../shared/container';
import type { Judgement } from '../../shared/verdict';
import type { Process } from '../node/model/snapshot';
import type { Allocation, NodeAllocations } from '../schedulers/evidence';
import { awaiting, type Doubts } from './doubts';
import type { JobEnd } from './judging';
import type { Launchers } from './launchers';
import { judgement, type RuleContext } from './rule-context';
import { releaseOf } from './tenancy';

/** Slurm's SLUID. Not every `squeue` prints it, so its absence from an answer shows nothing. */
const OPAQUE_ID = /^s[0-9A-Z]{13}$/;

/** YARN calls an application finished once its master unregisters, and by default lets it run for this much longer. */
const YARN_FINISHING_MS = 600_000;

const SCHEDULER_NAMES: Record<JobContainerKind, string> = {
  slurm: 'Slurm',
  yarn: 'YARN',
  ducc: 'DUCC',
  pbs: 'PBS',
  htcondor: 'HTCondor',
  lsf: 'LSF',
  gridengine: 'Grid Engine',
};

/** What has become of a job that a process claims, by its cgroup or its launcher. */
export type Standing =
  | { state: 'current'; job: string; phrase: string }
  | { state: 'ended'; job: string; phrase: string; answer: NodeAllocations }
  | { state: 'undecided'; doubt: Judgement };

interface Listing {
  allocation: Allocation;
  answer: NodeAllocations;
}

function doubtAbout(
  kind: JobContainerKind,
  job: string,
  reason: Judgement['reason'],
  why: string,
): Judgement {
  return judgement('unknown', reason, `It belongs to ${SCHEDULER_NAMES[kind]} job ${job}, ${why}`, job);
}

/** PBS Pro numbers the cgroups of an array's subjobs in a way of its own, so each may be any subjob's. */
function isOfSameArray(job: string, { id }: Allocation): boolean {
  return !job.includes('[') && id.replace(/\[\d+\]$/, '') === job.replace(/\.\d+$/, '');
}

function isNamed(job: string, { id, aliases }: Allocation): boolean {
  return id === job || aliases.includes(job);
}

export class Jobs {
  readonly ends = new Map<string, JobEnd>();
  /** The doubts that rest on a live launcher of a job that is not listed. They extend to the job's owner. */
  readonly launched = new Set<Judgement>();

  constructor(
    private readonly context: RuleContext,
    private readonly doubts: Doubts,
    private readonly launchers: Launchers,
  ) {}

  /** The latest, since a requeued job and a reused slot come back under the same name. */
  listingOf(kind: JobContainerKind, job: string): Listing | null {
    let latest: Listing | null = null;
    for (const answer of this.context.evidence.answers) {
      if (answer.containerKind !== kind) continue;
      for (const allocation of answer.allocations) {
        if (allocation.kind !== 'job') continue;
        const isExact = isNamed(job, allocation);
        if (!isExact && !(kind === 'pbs' && isOfSameArray(job, allocation))) continue;
        const release = releaseOf(allocation);
        const best = latest ? releaseOf(latest.allocation) : -Infinity;
        if (release > best || (release === best && isExact)) latest = { allocation, answer };
      }
    }
    return latest;
  }

  /** `members` gives the job's processes; it is not called for a live job. */
  standingOf(kind: JobContainerKind, job: string, members: () => readonly Process[]): Standing {
    const listing = this.listingOf(kind, job);
    const id = listing?.allocation.id ?? job;
    if (listing?.allocation.endedAt === null)
      return { state: 'current', job: id, phrase: `job ${id}, which is live on this node` };

    const key = `${kind}:${job}`;
    const remembered = this.context.input.jobEnds.get(key);
    if (remembered) this.ends.set(key, remembered);
    const answer = listing?.answer ?? this.answerAbout(kind, job, members(), remembered);
    if ('verdict' in answer) return { state: 'undecided', doubt: answer };

    const stated = listing ? this.outweighsLauncher(kind, listing.allocation) : !!remembered?.stated;
    const launcher = stated ? undefined : this.launchers.of(kind, job);
    if (launcher) {
      this.ends.set(key, { at: Infinity, stated });
      if (listing && this.context.isCurrent(listing.allocation))
        return { state: 'current', job: id, phrase: `job ${id}, whose ${launcher.name} is still alive` };
      const why = `which ${answer.label} does not list here, though its ${launcher.name} (PID ${launcher.pid}) is alive`;
      const doubt = doubtAbout(kind, job, 'scheduler-unavailable', why);
      this.launched.add(doubt);
      return { state: 'undecided', doubt };
    }
    if (!stated && !remembered && this.launchers.mayHaveStarted(members())) {
      return {
        state: 'undecided',
        doubt: awaiting("a launcher's command line, which may name its job", job),
      };
    }

    const { context } = this;
    const { endedAt = null, windDownMs } = listing?.allocation ?? {};
    const earlier = remembered && Math.min(remembered.at, context.snapshot.receivedAt);
    const at =
      endedAt === null
        ? (earlier ?? answer.receivedAt ?? context.snapshot.receivedAt)
        : Math.max(endedAt, (stated ? null : earlier) ?? endedAt);
    this.ends.set(key, { at, stated });

    const requeued = answer.active.pending.has(id);
    if (!listing && context.input.lifetime === 'once') {
      const youngest = members().reduce((last, member) => Math.max(last, context.startOf(member)), -Infinity);
      if (context.isWithinGrace(Math.min(youngest, at))) {
        const why = 'which has ended, perhaps only just: it still starts processes';
        return { state: 'undecided', doubt: doubtAbout(kind, job, 'unseen-history', why) };
      }
      const how = requeued ? 'has requeued' : 'no longer lists';
      return { state: 'ended', job, phrase: `job ${job}, which ${answer.label} ${how}`, answer };
    }
    const when = `${listing ? 'ended here at' : 'had ended here by'} ${context.timeOf(at)}`;
    const phrase = `job ${id}, which ${requeued ? 'was requeued and ' : ''}${when}`;
    return context.isCurrent({ endedAt: at, windDownMs })
      ? { state: 'current', job: id, phrase: `${phrase} and may still be clearing up` }
      : { state: 'ended', job: id, phrase, answer };
  }

  /** Whether the scheduler has said that the job is over, so that a launcher that lives on is merely stuck. */
  private outweighsLauncher(kind: JobContainerKind, { unlisted, endedAt }: Allocation): boolean {
    // HTCondor's name is a slot's, and the end of one job in it says nothing about the next.
    if (unlisted || kind === 'htcondor') return false;
    return kind !== 'yarn' || !this.context.isCurrent({ endedAt, windDownMs: YARN_FINISHING_MS });
  }

  /** The answer whose silence about a job counts, or why none does. */
  private answerAbout(
    kind: JobContainerKind,
    job: string,
    members: readonly Process[],
    remembered: JobEnd | undefined,
  ): NodeAllocations | Judgement {
    const answers = this.context.evidence.answers.filter(({ containerKind }) => containerKind === kind);
    const [answer] = answers;
    const unavailable = (why: string): Judgement => doubtAbout(kind, job, 'scheduler-unavailable', why);
    if (!answer) return unavailable('which the console has no way to ask about');

    const firstSeenAt = members.reduce((first, member) => Math.min(first, member.firstSeenAt), Infinity);
    const doubt = answers.map((each) => this.doubts.aboutAnswer(each, firstSeenAt)).find(Boolean);
    if (doubt) return { ...doubt, job };
    return remembered === undefined && OPAQUE_ID.test(job)
      ? unavailable(`a name that matches no job in ${answer.label}'s answer`)
      : answer;
  }
}
