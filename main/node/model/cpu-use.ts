import type { TrackedProcess } from './process-columns';

/** CPU seconds. */
export interface Use {
  own: number;
  /** Of its finished children, less what was counted while they ran. */
  children: number;
}

/** The kernel adds a child's time to its parent's when that collects it, which a parent need never do. */
const AWAITED_FOR_FRAMES = 3;

/** What each process has used since rates were last worked out, with every second counted once. */
export class CpuUse {
  readonly window = new Map<TrackedProcess, Use>();
  /** In this window, as they last were. */
  readonly born: TrackedProcess[] = [];
  readonly ended: TrackedProcess[] = [];
  /** First seen in this window, though older: nobody knows how much of their time falls into it. */
  readonly found: TrackedProcess[] = [];
  /** The node's clock at the window's start. */
  since: number | null = null;

  /** By parent, the counted time of its ended children that its own counter does not hold yet. */
  private readonly awaited = new Map<TrackedProcess, { seconds: number; frames: number }>();
  private readonly collected = new Map<TrackedProcess, number>();
  private readonly justEnded = new Map<number, TrackedProcess>();
  /** Those whose rate is not 0. */
  private readonly rated = new Set<TrackedProcess>();
  private readonly fallen = new Set<TrackedProcess>();

  /** Call before its counters are set. A newborn's whole time falls into this window. */
  noteNew(process: TrackedProcess, cpuSeconds: number): void {
    this.rated.add(process);
    // It may have begun just too late for the last listing.
    const isNewborn = this.since !== null && process.startSeconds >= this.since - 1;
    if (isNewborn) process.childCpuSeconds = 0;
    else process.cpuSeconds = cpuSeconds;
    if (this.since !== null) (isNewborn ? this.born : this.found).push(process);
  }

  noteOwn(process: TrackedProcess, cpuSeconds: number): void {
    if (cpuSeconds < process.cpuSeconds) this.fallen.add(process);
    if (cpuSeconds !== process.cpuSeconds)
      this.useOf(process).own += Math.max(0, cpuSeconds - process.cpuSeconds);
    process.cpuSeconds = cpuSeconds;
  }

  noteChildren(process: TrackedProcess, seconds: number): void {
    const grown = seconds - (process.childCpuSeconds ?? seconds);
    if (grown > 0) this.collected.set(process, (this.collected.get(process) ?? 0) + grown);
    process.childCpuSeconds = seconds;
  }

  noteEnd(process: TrackedProcess): void {
    this.justEnded.set(process.pid, process);
    this.ended.push(process);
    this.rated.delete(process);
  }

  /** A child's end and its parent's counter come in either order, so they are set off once the frame is whole. */
  endFrame(processes: ReadonlyMap<number, TrackedProcess>): void {
    for (const process of this.justEnded.values()) {
      const heir = this.heirOf(process, processes);
      const seconds = this.takeCountedTime(process);
      if (heir && seconds > 0)
        this.awaited.set(heir, { seconds: seconds + (this.awaited.get(heir)?.seconds ?? 0), frames: 0 });
    }
    this.justEnded.clear();
    for (const [parent, seconds] of this.collected) {
      const awaited = this.awaited.get(parent);
      const counted = Math.min(seconds, awaited?.seconds ?? 0);
      if (awaited) awaited.seconds -= counted;
      this.useOf(parent).children += seconds - counted;
    }
    this.collected.clear();
    for (const [parent, awaited] of this.awaited)
      if (awaited.seconds <= 0 || ++awaited.frames >= AWAITED_FOR_FRAMES) this.awaited.delete(parent);
  }

  /** Gives every process its rate, and starts the next window. */
  rate(uptime: number, showsChildren: (process: TrackedProcess) => boolean): void {
    const seconds = uptime - (this.since ?? uptime);
    for (const process of this.rated) [process.cpuPercent, process.childCpuPercent] = [0, 0];
    this.rated.clear();
    for (const [process, { own, children }] of this.window) {
      const shown = showsChildren(process) ? children : 0;
      process.cpuPercent = this.fallen.has(process) ? null : percentOf(own + shown, seconds);
      process.childCpuPercent = percentOf(shown, seconds);
      this.rated.add(process);
    }
    for (const process of this.found) {
      [process.cpuPercent, process.childCpuPercent] = [null, null];
      this.rated.add(process);
    }
    this.restart(uptime);
  }

  restart(uptime: number): void {
    this.since = uptime;
    this.window.clear();
    this.fallen.clear();
    this.born.length = this.ended.length = this.found.length = 0;
  }

  private useOf(process: TrackedProcess): Use {
    let use = this.window.get(process);
    if (!use) this.window.set(process, (use = { own: 0, children: 0 }));
    return use;
  }

  /** What no rate has shown yet is left for the parent, or for the cgroup's counter. */
  private takeCountedTime(process: TrackedProcess): number {
    const { own = 0, children = 0 } = this.window.get(process) ?? {};
    const unshown = own + children + (this.collected.get(process) ?? 0);
    const awaited = this.awaited.get(process)?.seconds ?? 0;
    for (const map of [this.window, this.collected, this.awaited]) map.delete(process);
    return process.cpuSeconds + (process.childCpuSeconds ?? 0) + awaited - unshown;
  }

  private heirOf(
    process: TrackedProcess,
    processes: ReadonlyMap<number, TrackedProcess>,
  ): TrackedProcess | null {
    let { ppid } = process;
    for (let steps = this.justEnded.size; steps > 0 && this.justEnded.has(ppid); steps--)
      ppid = this.justEnded.get(ppid)?.ppid ?? 0;
    return processes.get(ppid) ?? null;
  }
}

/** 100 is one busy core. */
export function percentOf(cpuSeconds: number, seconds: number): number {
  return Math.round((1000 * cpuSeconds) / seconds) / 10;
}
