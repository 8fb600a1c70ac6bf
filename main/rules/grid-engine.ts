import type { Judgement } from '../../shared/verdict';
import { memoised } from '../base/memoise';
import { inherited, parentOf } from '../node/model/ancestry';
import type { Process } from '../node/model/snapshot';
import type { Allocation, NodeAllocations } from '../schedulers/evidence';
import type { Doubts } from './doubts';
import type { Jobs } from './jobs';
import type { Launchers } from './launchers';
import type { Owner } from './owners';
import { judgement, type RuleContext } from './rule-context';
import { isHeldBy } from './tenancy';

/** Debian's shepherd has no such title, and there only the job's first command can give the number. */
const SHEPHERD_TITLE = /^sge_shepherd-(\d+)/;
const SPOOL_PATH = /\/(?:job_scripts|active_jobs)\/(\d+)(?:[. ]|$)/;
/** Between the start that the master notes and that of the shepherd. */
const DELIVERY_MS = 10_000;
/** A job's start is on the master's clock, which may run ahead. */
const CLOCK_SKEW_MS = 300_000;

/** What one sge_shepherd runs: a job, an array's task, or a parallel job's task. */
interface Task {
  shepherd: Process;
  owner: Owner;
  /** The job's number, where the node shows it. */
  number: string | null;
}

/** `first` is the uppermost process under the shepherd that is a user's. */
function numberOf(shepherd: Process, first: Process): string | null {
  return (SHEPHERD_TITLE.exec(shepherd.args ?? '') ?? SPOOL_PATH.exec(first.args ?? ''))?.[1] ?? null;
}

function byStart(a: Process, b: Process): number {
  return a.startTicks - b.startTicks || a.pid - b.pid;
}

/**
 * Grid Engine has no cgroups. A job's processes descend from an sge_shepherd and carry a group id of their
 * own, from the cell's gid_range, which stays on one that leaves its parent. The ids are used again in turn.
 */
export class GridEngineJobs {
  private readonly taskOf: (process: Process) => Task | null;
  private readonly topOf: (process: Process) => Process | null;
  private tasksByMark: Map<number, Task> | undefined;

  constructor(
    private readonly context: RuleContext,
    private readonly answer: NodeAllocations,
    private readonly doubts: Doubts,
    private readonly jobs: Jobs,
    launchers: Launchers,
    isSystemAccount: (owner: Owner) => boolean,
  ) {
    const { processes } = context.snapshot;
    const shepherdOf = inherited(processes, (process) =>
      launchers.typeOf(process)?.kind === 'gridengine' ? process : null,
    );
    const userOf = (process: Process | undefined): Owner | null => {
      const owner = process ? context.ownerOf(process) : null;
      return owner && !isSystemAccount(owner) ? owner : null;
    };
    this.taskOf = inherited(processes, (first) => {
      const owner = userOf(first);
      const shepherd = owner && !userOf(parentOf(processes, first)) && shepherdOf(first);
      return owner && shepherd ? { shepherd, owner, number: numberOf(shepherd, first) } : null;
    });
    this.topOf = inherited(processes, (process) => {
      const parent = parentOf(processes, process);
      return parent && this.markOf(parent) === this.markOf(process) ? null : process;
    });
  }

  /** `managed`, or `unknown` where the shepherd's job is not listed. Null for a process of no shepherd's. */
  lineageOf(process: Process, owner: Owner): Judgement | null {
    const task = this.taskOf(process);
    if (task) return this.judgementOf(task);
    const mark = this.markOf(process);
    const marked = mark === null ? undefined : this.liveMarks().get(mark);
    const isItsOwn = marked?.owner === owner && marked.shepherd.startTicks <= process.startTicks;
    return isItsOwn ? this.judgementOf(marked) : null;
  }

  /** The verdict on a process that carries the mark of a job which cannot be any that its owner has now. */
  leftoverOf(process: Process, owner: Owner): Judgement | null {
    const { context, answer } = this;
    const mark = this.markOf(process);
    if (mark === null || this.liveMarks().get(mark)?.owner === owner) return null;
    const start = context.startOf(this.topOf(process) ?? process);
    if (!this.rulesOutCurrentJobs(owner, start)) return null;

    // A job that came and went between two answers, or before the first, gets its grace too.
    const watchedSince = context.input.lifetime === 'standing' ? answer.watchedSince : null;
    if (context.isWithinGrace(Math.max(start, watchedSince ?? start))) {
      return judgement('unknown', 'unseen-history', 'Its Grid Engine job has ended, perhaps only just');
    }
    const [only, other] = this.heldBy(owner).filter(
      ({ kind, startedAt, endedAt }) =>
        kind === 'job' && (startedAt ?? start) <= start && start <= (endedAt ?? 0),
    );
    const job = only && !other ? only.id : null;
    const ended = `It was left behind by a Grid Engine job that has ended${job === null ? '' : `, probably ${job}`}`;
    return judgement('rogue', 'job-ended', `${ended}: it carries that job's group id ${mark}`, job);
  }

  /** With two ids in the range, one is a real group's, and neither can be trusted. */
  private markOf({ gids }: Process): number | null {
    const { jobGids = [] } = this.answer;
    const [mark = null, other] = gids.filter((gid) =>
      jobGids.some(({ first, last }) => first <= gid && gid <= last),
    );
    return other === undefined && mark !== gids[0] ? mark : null;
  }

  private liveMarks(): Map<number, Task> {
    if (this.tasksByMark) return this.tasksByMark;
    this.tasksByMark = new Map();
    for (const process of this.context.snapshot.processes.values()) {
      const task = this.taskOf(process);
      const mark = task && this.markOf(process);
      if (task && mark !== null) this.tasksByMark.set(mark, task);
    }
    return this.tasksByMark;
  }

  private readonly heldBy = memoised((owner: Owner) =>
    this.answer.allocations.filter((allocation) => isHeldBy(allocation, owner)),
  );

  private currentOf(owner: Owner): Allocation[] {
    return this.heldBy(owner).filter((allocation) => this.context.isCurrent(allocation));
  }

  /**
   * Each job that is old enough to have started the process must be seen with another mark. A parallel job never is,
   * since each of its tasks has one, and a task may end while what it started works on for the job.
   */
  private rulesOutCurrentJobs(owner: Owner, start: number): boolean {
    const current = this.currentOf(owner);
    if (current.length === 0) return true;
    const tasks = [...this.liveMarks().values()].filter((task) => task.owner === owner);
    // Only the owner's running job shows that the mark is not a real group of theirs.
    if (tasks.length === 0 || current.some(({ kind }) => kind === 'reservation')) return false;
    const latest = start + CLOCK_SKEW_MS;
    const older = current.filter(({ startedAt }) => (startedAt ?? start) <= latest);
    const seen = new Set(
      tasks.flatMap(({ shepherd }) => (this.context.startOf(shepherd) <= latest ? shepherd : [])),
    );
    return (
      older.every(({ oneLauncher, endedAt }) => oneLauncher && endedAt === null) && seen.size >= older.length
    );
  }

  private readonly judgementOf = memoised((task: Task): Judgement => {
    const { shepherd, owner, number } = task;
    const named = this.currentOf(owner).filter(
      ({ kind, id, aliases }) =>
        kind === 'job' && (number === null || id === number || aliases.includes(number)),
    );
    if (named.length === 0) {
      const unlisted = `It was started by sge_shepherd (PID ${shepherd.pid}), for a job that Grid Engine does not list here`;
      const doubt = {
        ...(this.doubts.aboutAnswer(this.answer, shepherd.firstSeenAt) ??
          judgement('unknown', 'scheduler-unavailable', unlisted)),
        job: number,
      };
      this.jobs.launched.add(doubt);
      return doubt;
    }
    const job = this.likeliestOf(task, named)?.id ?? number;
    const which = job === null ? `a job of ${owner.name}'s` : `job ${job}`;
    return judgement('managed', 'scheduler', `It belongs to the sge_shepherd of ${which} on this node`, job);
  });

  /** Nothing on the node names an array's task, but tasks start in order. No verdict rests on this choice. */
  private likeliestOf(task: Task, jobs: Allocation[]): Allocation | undefined {
    if (jobs.length === 1) return jobs[0];
    const start = this.context.startOf(task.shepherd);
    const live = jobs.filter(({ endedAt }) => endedAt === null);
    const siblings = [...this.liveMarks().values()].filter(({ number }) => number === task.number);
    if (
      task.number !== null &&
      siblings.length === live.length &&
      live.every(({ oneLauncher }) => oneLauncher)
    ) {
      const place = siblings.sort((a, b) => byStart(a.shepherd, b.shepherd)).indexOf(task);
      return live.sort((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0))[place];
    }
    const [only, other] = live.filter(
      ({ oneLauncher, startedAt }) => !oneLauncher || Math.abs(start - (startedAt ?? start)) < DELIVERY_MS,
    );
    return other ? undefined : only;
  }
}
