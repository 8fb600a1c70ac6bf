import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import type { CgroupLimits, Task, Workload } from './workload';

export const TICKS_PER_SECOND = 100;
export const PAGE_BYTES = 4096;
const PAGES_PER_MIB = 2 ** 20 / PAGE_BYTES;

/** Its figures include those of the cgroups below it. */
export interface Cgroup {
  readonly path: string;
  readonly parent: Cgroup | null;
  members: number;
  cpuSeconds: number;
  rssPages: number;
  peakPages: number;
  limits: CgroupLimits | null;
}

export interface SimulatedProcess {
  readonly pid: number;
  ppid: number;
  readonly session: number;
  readonly tty: number;
  readonly uid: number;
  readonly name: string;
  readonly task: Task;
  readonly cgroup: Cgroup;
  readonly startTicks: number;
  cpuSeconds: number;
  rssPages: number;
  writtenBytes: number;
  stopped: boolean;
}

/** One node's kernel: its process table and cgroups. Counters move only when someone looks. */
export class Machine {
  readonly bootId = randomUUID();
  readonly processes = new Map<number, SimulatedProcess>();
  readonly busy = new Set<SimulatedProcess>();
  readonly cgroups = new Map<string, Cgroup>();
  /** In cores, by the path of a user's slice. */
  readonly quotas = new Map<string, number>();
  /** How many terminals of its owner a warning finds. */
  terminals = 1;
  /** Rises whenever a process starts, ends, stops or continues. */
  revision = 0;
  coresInUse = 0;
  /** The share of its time that a busy process waits for a core. */
  cpuStall = 0;
  writesMiB = 0;
  writtenBytes = 0;
  swappingSeconds = 0;
  /** Each has had one OOM kill. */
  starvedJobs = 0;
  private nextPid = 1;

  constructor(
    readonly bootedAt: number,
    private now: number,
    private readonly size = { cores: Infinity, memoryMiB: Infinity },
  ) {}

  get uptimeSeconds(): number {
    return (this.now - this.bootedAt) / 1000;
  }

  get isSwapping(): boolean {
    return (this.cgroups.get('/')?.rssPages ?? 0) > this.size.memoryMiB * PAGES_PER_MIB;
  }

  start({ tasks, parent, startedAt, limits }: Workload): SimulatedProcess[] {
    const started: SimulatedProcess[] = [];
    const spawn = (task: Task, above: SimulatedProcess | undefined, leader: boolean): void => {
      const process = this.spawn(task, above, leader, startedAt);
      started.push(process);
      for (const child of task.children ?? []) spawn(child, process, false);
    };
    const daemon = parent && [...this.processes.values()].find(({ name }) => name === parent);
    const above = daemon || this.processes.get(1);
    if (this.nextPid > 2) this.nextPid += 300 + (Math.floor(startedAt) % 700);
    for (const task of tasks) spawn(task, above, true);
    if (limits) this.cgroupAt(limits.path).limits = limits;
    if (limits?.starved) this.starvedJobs++;
    return started;
  }

  end(process: SimulatedProcess): void {
    if (!this.processes.delete(process.pid)) return;
    this.busy.delete(process);
    this.revision++;
    for (let group: Cgroup | null = process.cgroup; group; group = group.parent) {
      group.rssPages -= process.rssPages;
      if (--group.members === 0) this.cgroups.delete(group.path);
    }
    if (process.task.children === undefined) return;
    for (const child of this.processes.values()) if (child.ppid === process.pid) child.ppid = 1;
  }

  setStopped(process: SimulatedProcess, stopped: boolean): void {
    process.stopped = stopped;
    this.revision++;
  }

  runUntil(now: number): void {
    const seconds = (now - this.now) / 1000;
    if (seconds <= 0) return;
    this.now = now;
    this.coresInUse = this.writesMiB = 0;
    let wanted = 0;
    for (const { task, stopped } of this.busy) wanted += stopped ? 0 : 0.93 * (task.cores ?? 0);
    this.cpuStall = Math.max(0, 1 - (0.93 * this.size.cores) / wanted);
    for (const process of this.busy) {
      if (process.stopped) continue;
      const phase = now / 17_000 + process.session;
      const cores =
        this.shareOf(process) *
        (process.task.cores ?? 0) *
        (0.93 + 0.05 * Math.sin(phase) + 0.02 * Math.sin(phase * 4.3));
      const pages = Math.round(pagesOf(process.task) * (0.98 + 0.02 * Math.sin(phase / 5)));
      this.coresInUse += cores;
      const { writesMiB = 0 } = process.task;
      this.writesMiB += writesMiB;
      process.writtenBytes += writesMiB * 2 ** 20 * seconds;
      this.charge(process, cores * (1 - this.cpuStall) * seconds, pages - process.rssPages);
    }
    if (this.isSwapping) this.swappingSeconds += seconds;
    this.writtenBytes += this.writesMiB * 2 ** 20 * seconds;
  }

  /** How much of what a process wants its slice's quota leaves it. */
  private shareOf({ cgroup }: SimulatedProcess): number {
    for (const [slice, quota] of this.quotas) {
      if (!cgroup.path.startsWith(`${slice}/`)) continue;
      const inSlice = [...this.busy].filter((each) => each.cgroup.path.startsWith(`${slice}/`));
      return Math.min(1, quota / inSlice.reduce((sum, { task }) => sum + (task.cores ?? 0), 0));
    }
    return 1;
  }

  private spawn(
    task: Task,
    above: SimulatedProcess | undefined,
    leader: boolean,
    at: number,
  ): SimulatedProcess {
    const pid = this.nextPid++;
    const process: SimulatedProcess = {
      pid,
      ppid: above?.pid ?? 0,
      session: leader || task.tty !== undefined ? pid : (above?.session ?? pid),
      tty: task.tty ?? above?.tty ?? 0,
      uid: task.uid ?? above?.uid ?? 0,
      name: task.name ?? posix.basename(task.command.split(' ', 1).join()).slice(0, 15),
      task,
      cgroup: task.cgroup === undefined && above ? above.cgroup : this.cgroupAt(task.cgroup ?? '/'),
      startTicks: Math.floor(((at - this.bootedAt) / 1000) * TICKS_PER_SECOND),
      cpuSeconds: 0,
      rssPages: 0,
      writtenBytes: 0,
      stopped: false,
    };
    this.processes.set(pid, process);
    if (task.cores) this.busy.add(process);
    for (let group: Cgroup | null = process.cgroup; group; group = group.parent) group.members++;
    this.charge(process, ((task.cores ?? 0) * 0.93 * Math.max(0, this.now - at)) / 1000, pagesOf(task));
    this.revision++;
    return process;
  }

  private charge(process: SimulatedProcess, cpuSeconds: number, pages: number): void {
    process.cpuSeconds += cpuSeconds;
    process.rssPages += pages;
    for (let group: Cgroup | null = process.cgroup; group; group = group.parent) {
      group.cpuSeconds += cpuSeconds;
      group.rssPages += pages;
      group.peakPages = Math.max(group.peakPages, group.rssPages);
    }
  }

  private cgroupAt(path: string): Cgroup {
    const known = this.cgroups.get(path);
    if (known) return known;
    const parent = path === '/' ? null : this.cgroupAt(posix.dirname(path));
    const made = { path, parent, members: 0, cpuSeconds: 0, rssPages: 0, peakPages: 0, limits: null };
    this.cgroups.set(path, made);
    return made;
  }
}

function pagesOf(task: Task): number {
  return task.command === '' ? 0 : Math.round((task.memoryMiB ?? 4) * PAGES_PER_MIB);
}
