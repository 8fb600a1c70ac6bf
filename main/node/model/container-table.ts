import type { ContainerIdentity, ContainerView } from '../../../shared/container';
import type { ContainerFigure } from '../../../shared/figures';
import { MAX_WATCHED_CONTAINERS } from '../collect/limits';
import type { CollectorFacts } from '../parse/facts';
import { UNIFIED } from '../parse/proc-cgroup';
import { inherited } from './ancestry';
import { type CgroupFileName, cgroupWatches, folderOf } from './cgroup-files';
import {
  cgroupCpuSeconds,
  cgroupMemoryBytes,
  CONTAINER_MEASURES,
  containerView,
  type FigureInputs,
  type MeasuredContainer,
} from './container-figures';
import {
  apptainerStartedBy,
  conmonOf,
  namedIdentity,
  type RuntimeContainer,
  runtimeContainerOf,
} from './container-names';
import { ContainerOoms } from './container-ooms';
import { LookupAnswers } from './lookup-answers';
import { isSystemdUnit, type Placement } from './placement';
import type { TrackedProcess } from './process-columns';
import { CpuRate } from './rate';
import { SharedPages } from './shared-pages';
import type { Process } from './snapshot';
import type { WatchedFile, WatchedFiles } from './watched-files';

const MAX_PLAIN_CGROUPS = 64;

class Container implements MeasuredContainer, FigureInputs {
  readonly runtime: RuntimeContainer | null;
  readonly members: TrackedProcess[] = [];
  /** By controller, the cgroups that its files come from; a starting job enters them one by one. */
  paths: ReadonlyMap<string, string> = new Map();
  files = new Map<CgroupFileName, WatchedFile>();
  rate: CpuRate | null = null;
  readonly sharedPages = new SharedPages(this.members);

  constructor(
    public identity: ContainerIdentity,
    readonly ticksPerSecond: number,
    readonly answers: LookupAnswers,
    readonly ooms: ContainerOoms,
  ) {
    this.runtime = runtimeContainerOf(identity);
  }

  get cgroupCpuPercent(): number | null {
    return this.rate?.percent ?? null;
  }

  get hasReachedMemoryLimit(): boolean {
    return (this.figure('peakMemoryBytes') ?? 0) >= 0.98 * (this.figure('memoryLimitBytes') ?? Infinity);
  }

  read(file: CgroupFileName, index = 0): string | undefined {
    return this.files.get(file)?.value(index);
  }

  number(file: CgroupFileName, index = 0): number | null {
    return this.files.get(file)?.number(index) ?? null;
  }

  figure(name: ContainerFigure): number | null {
    return CONTAINER_MEASURES[name](this);
  }
}

/** A process keeps the claim that it inherits, so an orphan is still its container's. */
function inheritClaims(processes: ReadonlyMap<number, TrackedProcess>): void {
  for (let spreading = true; spreading;) {
    spreading = false;
    for (const process of processes.values()) {
      const inherited = process.claimed ? null : processes.get(process.ppid)?.claimed;
      if (!inherited) continue;
      process.claimed = inherited;
      spreading = true;
    }
  }
}

/** Makes a look-up of the Apptainer container that a process descends from. Null on a node that has none. */
function apptainersIn(
  processes: ReadonlyMap<number, TrackedProcess>,
): ((process: TrackedProcess) => ContainerIdentity | null) | null {
  const started = new Map<number, ContainerIdentity>();
  for (const process of processes.values()) {
    const identity = apptainerStartedBy(process, process.placement?.container ?? null);
    if (identity) started.set(process.pid, identity);
  }
  return started.size === 0 ? null : inherited(processes, ({ pid }) => started.get(pid) ?? null);
}

/** One node's containers: who is in them, and the watches on their cgroups. */
export class ContainerTable {
  readonly answers = new LookupAnswers();
  readonly runtimeContainers = new Set<RuntimeContainer>();
  private readonly containers = new Map<string, Container>();
  private plainCount = 0;
  private oneEndedAtItsLimit = false;

  constructor(
    private readonly facts: CollectorFacts,
    private readonly files: WatchedFiles,
    private readonly userNames: ReadonlyMap<number, string | null>,
  ) {}

  regroup(processes: ReadonlyMap<number, TrackedProcess>): void {
    for (const container of this.containers.values()) container.members.length = 0;
    let hasClaims = false;
    for (const process of processes.values()) hasClaims ||= process.claimed !== null;
    if (hasClaims) inheritClaims(processes);
    const apptainerOf = apptainersIn(processes);
    for (const process of processes.values()) this.place(process, apptainerOf?.(process) ?? null);
    for (const [id, container] of this.containers) {
      if (container.members.length > 0) {
        this.name(container, processes);
        continue;
      }
      if (container.runtime) this.runtimeContainers.delete(container.runtime);
      if (container.identity.kind === 'cgroup') this.plainCount--;
      this.oneEndedAtItsLimit ||= container.hasReachedMemoryLimit;
      container.ooms.close();
      this.unwatch(container);
      this.containers.delete(id);
    }
  }

  measure(uptime: number, minRateWindow: number): void {
    for (const container of this.containers.values()) {
      // A job's processes count towards no login limit.
      if (container.identity.job === null) container.sharedPages.compareWith(cgroupMemoryBytes(container));
      const cpuSeconds = cgroupCpuSeconds(container);
      if (cpuSeconds === null) container.rate = null;
      else (container.rate ??= new CpuRate(cpuSeconds, uptime)).advance(cpuSeconds, uptime, minRateWindow);
    }
  }

  /**
   * After a slow reading, in which the node's own count rose by `kills`. A step's count goes with its cgroup, so the
   * kills that no cgroup shows are those of the one container that has both reached its limit and lost a step.
   */
  reviewOomKills(kills: number, uptime: number): void {
    const containers = [...this.containers.values()];
    let unexplained = kills;
    for (const container of containers) {
      const total = container.figure('oomKills');
      if (total !== null) unexplained -= container.ooms.review(total, uptime);
    }
    const [suspect, another] = containers.filter((each) => each.ooms.lostInner && each.hasReachedMemoryLimit);
    if (unexplained > 0 && !another && !this.oneEndedAtItsLimit) suspect?.ooms.add(unexplained, uptime);
    this.oneEndedAtItsLimit = false;
  }

  memoryOf({ container, rssBytes }: Process): number {
    return rssBytes * (this.containers.get(container?.id ?? '')?.sharedPages.ownShare ?? 1);
  }

  /** The files that may tell what a container does to the disks. */
  diskFilesOf(id: string): string[] {
    const paths = this.containers.get(id)?.paths;
    const [unified, memory] = [UNIFIED, 'memory'].map((name) =>
      folderOf(name, paths?.get(name), this.facts.mounts),
    );
    return [
      unified && `${unified}/io.stat`,
      (memory ?? unified) && `${memory ?? unified}/memory.stat`,
    ].filter((path) => typeof path === 'string');
  }

  get measured(): MeasuredContainer[] {
    return [...this.containers.values()];
  }

  /** Built on each request. With `ids`, only those. */
  views(ids?: ReadonlySet<string | undefined>): Map<string, ContainerView> {
    return new Map(
      [...this.containers].flatMap(([id, container]) =>
        ids?.has(id) === false ? [] : [[id, containerView(container)]],
      ),
    );
  }

  private name(container: Container, processes: ReadonlyMap<number, TrackedProcess>): void {
    const { identity, runtime, members } = container;
    if (!runtime && identity.kind !== 'apptainer') return;
    if (runtime?.kind === 'podman') runtime.conmon = conmonOf(runtime, members, processes);
    container.identity = namedIdentity(identity, runtime, this.userNames);
    for (const member of members) member.container = container.identity;
  }

  private place(process: TrackedProcess, apptainer: ContainerIdentity | null): void {
    const { placement, claimed } = process;
    const placed = placement?.container ?? null;
    let identity = claimed && (!placed || isSystemdUnit(placed.kind)) ? claimed : placed;
    if (apptainer && identity?.kind === 'user' && identity.ownerUid === apptainer.ownerUid)
      identity = apptainer;
    process.container = identity;
    if (placement?.plain && (!identity || isSystemdUnit(identity.kind))) this.chart(process, placement.plain);
    if (!identity) return;
    const container = this.containers.get(identity.id) ?? this.add(identity);
    container.members.push(process);
    if (identity !== placed || !placement || this.containers.size - this.plainCount > MAX_WATCHED_CONTAINERS)
      return;
    this.watch(container, placement.paths);
    if (placement.innerMemoryCgroup !== null)
      container.ooms.follow(placement.innerMemoryCgroup, this.oomFileOf);
  }

  private readonly oomFileOf = (cgroup: string): string | undefined =>
    cgroupWatches(new Map([['memory', cgroup]]), this.facts.mounts).get('v1Oom')?.path;

  /** The process is not told, so that no verdict can rest on it. */
  private chart(process: TrackedProcess, { identity, paths }: NonNullable<Placement['plain']>): void {
    let container = this.containers.get(identity.id);
    if (!container) {
      if (this.plainCount >= MAX_PLAIN_CGROUPS) return;
      this.plainCount++;
      container = this.add(identity);
    }
    container.members.push(process);
    this.watch(container, paths);
  }

  private watch(container: Container, paths: ReadonlyMap<string, string>): void {
    if (paths.size <= container.paths.size) return;
    this.unwatch(container);
    container.paths = paths;
    for (const [name, watch] of cgroupWatches(paths, this.facts.mounts))
      container.files.set(name, this.files.watch(watch));
  }

  private add(identity: ContainerIdentity): Container {
    const container = new Container(
      identity,
      this.facts.ticksPerSecond,
      this.answers,
      new ContainerOoms(this.files),
    );
    this.containers.set(identity.id, container);
    if (container.runtime) this.runtimeContainers.add(container.runtime);
    return container;
  }

  private unwatch(container: Container): void {
    for (const file of container.files.values()) this.files.unwatch(file);
    container.files = new Map();
    container.rate = null;
  }
}
