import { type CgroupCounter, type CgroupCounters, ROOT } from './cgroup-counters';
import type { CpuUse } from './cpu-use';
import type { TrackedProcess } from './process-columns';

/** How one cgroup's counter stands against its own processes, without the cgroups below it. CPU seconds. */
class Account {
  /** The counter at the window's start. */
  start: number | null = null;
  /** What earlier windows left unexplained, either way, as too little to tell from rounding. */
  carried = 0;
  unexplained = 0;
  tolerance = 0;
  /** What processes that ended in this window may have used after they were last seen. */
  lastUse = 0;
  movers = 0;
  isMeasured = false;
  isUnsure = false;
  wasStill = false;
  /** Whether its sleepers are to be read in the next frame, and whether they were in this one. */
  isDue = false;
  isRead = false;
  hadRemainder = false;

  constructor(readonly counter: CgroupCounter) {}

  get grown(): number {
    return (this.counter.seconds ?? NaN) - (this.start ?? NaN);
  }
}

/** A process's time is cut to ticks of this length, twice over. */
const ROUNDING_SECONDS = 0.02;
/** A busy cgroup's counter and its processes' are read a few milliseconds apart. */
const SKEW_SHARE = 0.003;
/** Of a core. Less than this waits for the next sample. */
const URGENT_SHARE = 0.1;
/** The end of a younger process is just what makes use short-lived. */
const ESTABLISHED_SECONDS = 10;

/** Root's daemons collect what users leave behind, so their finished children say nothing of whose work that was. */
export function ownsFinishedChildren({ pid, uid, container }: TrackedProcess): boolean {
  return pid !== 1 && (uid !== 0 || container?.kind === 'user');
}

/**
 * Sets each cgroup's CPU counter against what its processes explain. Where that is all of it, its sleepers need not be
 * read. Where some is left even when they have been, that was used by processes that came and went unseen.
 */
export class CpuBalance {
  /** Whether a sleeper may have turned busy, so that rates should wait for one more frame. */
  wantsAnotherFrame = false;
  /** They explain more than their cgroup has used, so they may have moved to another. */
  misplaced: TrackedProcess[] = [];
  private readonly accounts = new WeakMap<CgroupCounter, Account>();
  private wantsAll = false;

  constructor(
    private readonly counters: CgroupCounters,
    private readonly use: CpuUse,
  ) {}

  /** The processes that the next frame must read even if they have not moved of late. Null for all. */
  planFrame(processes: Iterable<TrackedProcess>, mayBeQuiet: boolean, most: number): number[] | null {
    const accounts = this.all();
    const hasGaps = accounts.some(
      ({ isDue, counter, start }) => isDue || (!counter.parent && start === null),
    );
    const pids: number[] = [];
    let readsAll = !mayBeQuiet || this.wantsAll;
    for (const process of hasGaps && !readsAll ? processes : []) {
      if (this.accountOf(process)?.isDue !== false) pids.push(process.pid);
      if ((readsAll = pids.length > most)) break;
    }
    for (const account of accounts) account.isRead = readsAll || account.isDue;
    this.wantsAll = false;
    return readsAll ? null : pids;
  }

  /** Call after each frame. */
  weigh(uptime: number): void {
    const accounts = this.all();
    for (const account of accounts) {
      account.isMeasured = account.grown >= 0;
      account.unexplained = account.carried + account.grown;
      account.movers = account.lastUse = 0;
      account.isUnsure = false;
    }
    for (const { counter, grown, isMeasured } of accounts) {
      const above = isMeasured ? this.measuredFrom(counter.parent) : null;
      if (above) above.unexplained -= grown;
    }
    const seconds = uptime - (this.use.since ?? uptime);
    for (const [process, { own, children }] of this.use.window) {
      const account = this.accountOf(process);
      if (!account) continue;
      account.unexplained -= own + (ownsFinishedChildren(process) ? children : 0);
      account.movers++;
    }
    for (const process of this.use.ended) {
      const account = uptime - process.startSeconds > ESTABLISHED_SECONDS && this.accountOf(process);
      if (account) account.lastUse += (seconds * (process.cpuPercent ?? 0)) / 100;
    }
    for (const process of this.use.found) {
      const account = this.accountOf(process);
      if (account) account.isUnsure = true;
    }

    const isFollowUp = this.wantsAnotherFrame;
    this.wantsAnotherFrame = false;
    for (const account of accounts) {
      if (!account.isMeasured) continue;
      account.tolerance = ROUNDING_SECONDS * (1 + Math.sqrt(account.movers)) + SKEW_SHARE * account.grown;
      if (isFollowUp || account.isRead || !this.isUrgent(account, seconds)) continue;
      account.isDue = this.wantsAnotherFrame = true;
    }
  }

  /** Ends the window, and gives the CPU seconds in each cgroup that no process explains. */
  settle(uptime: number): Map<CgroupCounter, number> {
    const seconds = uptime - (this.use.since ?? uptime);
    const remainders = new Map<CgroupCounter, number>();
    const overdrawn = new Set<Account | null>();
    for (const account of this.all()) {
      const { counter, unexplained, tolerance, isRead, isMeasured, grown } = account;
      const isOver = isMeasured && unexplained > tolerance;
      const remainder = isOver && isRead && !account.isUnsure ? unexplained - account.lastUse : 0;
      if (remainder > tolerance) remainders.set(counter, remainder);
      if (isMeasured && unexplained < -tolerance - URGENT_SHARE * seconds) overdrawn.add(account);
      // The culprit may be a sleeper that was moved here since its cgroup was last read.
      const isLarge = remainder > tolerance + URGENT_SHARE * seconds;
      this.wantsAll ||= isLarge && !account.hadRemainder;
      account.hadRemainder = isLarge;
      // Whatever stirs in a cgroup that was still may have ended, or be stuck in the kernel.
      account.isDue = isOver || (!isRead && account.wasStill && grown > 0) || !isMeasured;
      account.wasStill = grown === 0;
      account.carried = !isMeasured || (isOver && isRead) ? 0 : Math.max(unexplained, -tolerance);
    }
    this.misplaced = [...(overdrawn.size > 0 ? this.use.window.keys() : [])].filter((process) =>
      overdrawn.has(this.accountOf(process)),
    );
    this.restart();
    return remainders;
  }

  restart(): void {
    for (const account of this.all()) account.start = account.counter.seconds;
  }

  /** The counter that it is set against: the nearest that is known, else the root's. */
  counterOf(process: TrackedProcess): CgroupCounter | undefined {
    return this.accountOf(process)?.counter ?? this.counters.byPath.get(ROOT);
  }

  isMeasured(counter: CgroupCounter): boolean {
    return this.accounts.get(counter)?.isMeasured === true;
  }

  private isUrgent({ unexplained, tolerance }: Account, seconds: number): boolean {
    return unexplained > tolerance + URGENT_SHARE * seconds;
  }

  private all(): Account[] {
    return [...this.counters.byPath.values()].map((counter) => {
      let account = this.accounts.get(counter);
      if (!account) this.accounts.set(counter, (account = new Account(counter)));
      return account;
    });
  }

  /** A cgroup whose counter is not known counts as part of the one above it. */
  private measuredFrom(counter: CgroupCounter | null | undefined): Account | null {
    if (!counter) return null;
    const account = this.accounts.get(counter);
    return account?.isMeasured ? account : this.measuredFrom(counter.parent);
  }

  private accountOf(process: TrackedProcess): Account | null {
    return this.measuredFrom(this.counters.of(process));
  }
}
