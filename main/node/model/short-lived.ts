import { LAST_REAL_PID } from '../../../shared/short-lived';
import { percentOf } from './cpu-use';
import type { TrackedProcess } from './process-columns';
import type { ProcessTable } from './process-table';
import type { Likeness } from './short-lived-owners';

/** Use by one owner in one place, in CPU seconds, that no living process's own counter shows. */
export interface BriefUse {
  like: Likeness;
  /** In this window, and shown by no other row. */
  unseen: number;
  /** Of processes that were seen at work, but ended too young to be judged. */
  endedYoung: number;
}

interface Streak {
  like: Likeness;
  since: number;
  activeAt: number;
  activeWindows: number;
  /** CPU seconds above the least rate. The streak ends when they have drained away. */
  surplus: number;
  unseen: number;
  endedYoung: number;
  row: TrackedProcess | null;
}

export interface ShortLivedTerms {
  /** How long a pause may be. */
  pauseSeconds: number;
  /** One burst is the end of some process more often than not, but a single look has no second. */
  showsAtOnce: boolean;
}

/** Of a core. */
const LEAST_RATE = 0.05;
const LEAST_RATE_AT_ONCE = 0.2;

export function placeOf({ uid, membership }: Likeness): string {
  return `${uid} ${membership?.placement?.container?.id ?? ''}`;
}

/** Keeps a row in the process table for each owner's short-lived processes, for as long as they keep coming. */
export class ShortLived {
  private readonly streaks = new Map<string, Streak>();
  private lastPid = LAST_REAL_PID;

  constructor(private readonly table: ProcessTable) {}

  isShown(like: Likeness): boolean {
    return !!this.streaks.get(placeOf(like))?.row;
  }

  advance(uses: readonly BriefUse[], from: number, to: number, terms: ShortLivedTerms): void {
    const sums = new Map<string, BriefUse>();
    for (const use of uses) {
      const { unseen = 0, endedYoung = 0 } = sums.get(placeOf(use.like)) ?? {};
      sums.set(placeOf(use.like), {
        ...use,
        unseen: unseen + use.unseen,
        endedYoung: endedYoung + use.endedYoung,
      });
    }
    for (const [place, { like }] of sums) {
      const begun = {
        since: from,
        activeAt: to,
        activeWindows: 0,
        surplus: 0,
        unseen: 0,
        endedYoung: 0,
        row: null,
      };
      this.streaks.set(place, Object.assign(this.streaks.get(place) ?? begun, { like }));
    }
    for (const [place, streak] of this.streaks) {
      const { unseen = 0, endedYoung = 0 } = sums.get(place) ?? {};
      const rate = (unseen + endedYoung) / (to - from);
      streak.surplus = Math.min(
        streak.surplus + (rate - LEAST_RATE) * (to - from),
        LEAST_RATE * terms.pauseSeconds,
      );
      if (streak.surplus <= 0) {
        if (streak.row) this.table.remove(streak.row.pid);
        this.streaks.delete(place);
        continue;
      }
      streak.unseen += unseen;
      streak.endedYoung += endedYoung;
      if (rate >= LEAST_RATE) [streak.activeAt, streak.activeWindows] = [to, streak.activeWindows + 1];
      if (streak.activeWindows > 1 || (terms.showsAtOnce && rate >= LEAST_RATE_AT_ONCE))
        this.show(streak, percentOf(unseen, to - from));
    }
  }

  private show(streak: Streak, percent: number): void {
    const { like, activeAt } = streak;
    const row = (streak.row ??= this.table.addShortLived(++this.lastPid, streak.since));
    // Or the row, which outlasts the last of them, would turn rogue when a job that has finished loses its grace.
    if (row.judgement?.verdict === 'managed' || row.judgement?.verdict === 'reserved') {
      streak.since = activeAt;
      row.lastedSeconds = 0;
    }
    const parent = this.table.processes.get(like.ppid);
    // A launcher's children are its job's. Under a user's process the row would be reaped with it, and cannot be.
    const ppid = parent && (parent.uid === 0 || parent.judgement?.verdict === 'managed') ? parent.pid : 1;
    const lastedSeconds = activeAt - streak.since;
    // The rules ask how long it has lasted, but need not run for every frame once that is long.
    const hasLastedLonger =
      lastedSeconds > (row.lastedSeconds ?? 0) * (row.judgement?.reason === 'too-young' ? 1 : 1.1);
    if (hasLastedLonger || row.ppid !== ppid || row.membership !== like.membership) this.table.revision++;
    if (hasLastedLonger) row.lastedSeconds = lastedSeconds;
    row.uid = like.uid;
    row.ppid = ppid;
    row.membership = like.membership;
    row.state = percent > 0 ? 'R' : 'S';
    row.cpuPercent = percent;
    row.cpuSeconds = streak.unseen;
    row.childCpuSeconds = streak.endedYoung;
  }
}
