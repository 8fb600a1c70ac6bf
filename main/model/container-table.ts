import type { ContainerIdentity, ContainerView } from '../../shared/container';
import { MAX_WATCHED_CONTAINERS } from '../collect/limits';
import type { CollectorFacts } from '../parse/facts';
import { type CgroupFileName, cgroupWatches } from './cgroup-files';
import { cgroupCpuSeconds, containerFigures, type ReadFile } from './container-figures';
import { isSystemdUnit } from './placement';
import type { TrackedProcess } from './process-table';
import { CpuRate } from './rate';
import type { WatchedFile, WatchedFiles } from './watched-files';

interface Container {
  identity: ContainerIdentity;
  members: TrackedProcess[];
  /** How many hierarchies its files come from; a starting job enters them one by one. */
  hierarchies: number;
  files: Partial<Record<CgroupFileName, WatchedFile>>;
  read: ReadFile;
  rate: CpuRate | null;
}

const NO_VALUES: readonly string[] = [];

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

/** One node's containers: who is in them, and the watches on their cgroups. */
export class ContainerTable {
  private readonly containers = new Map<string, Container>();
  private views: Map<string, ContainerView> | null = null;

  constructor(
    private readonly facts: CollectorFacts,
    private readonly files: WatchedFiles,
  ) {}

  regroup(processes: ReadonlyMap<number, TrackedProcess>): void {
    this.views = null;
    for (const container of this.containers.values()) container.members.length = 0;
    let hasClaims = false;
    for (const process of processes.values()) hasClaims ||= process.claimed !== null;
    if (hasClaims) inheritClaims(processes);
    for (const process of processes.values()) this.place(process);
    for (const [id, container] of this.containers) {
      if (container.members.length > 0) continue;
      this.unwatch(container);
      this.containers.delete(id);
    }
  }

  measure(uptime: number, minRateWindow: number): void {
    this.views = null;
    for (const container of this.containers.values()) {
      const cpuSeconds = cgroupCpuSeconds(container.read, this.facts.ticksPerSecond)?.value ?? null;
      if (cpuSeconds === null) container.rate = null;
      else (container.rate ??= new CpuRate(cpuSeconds, uptime)).advance(cpuSeconds, uptime, minRateWindow);
    }
  }

  /** Built on request, since most frames of most nodes are never looked at. */
  view(): ReadonlyMap<string, ContainerView> {
    const { ticksPerSecond } = this.facts;
    return (this.views ??= new Map(
      [...this.containers].map(([id, { identity, members, read, rate }]) => [
        id,
        containerFigures({
          identity,
          members,
          read,
          ticksPerSecond,
          cgroupCpuPercent: rate?.percent ?? null,
        }),
      ]),
    ));
  }

  private place(process: TrackedProcess): void {
    const { placement, claimed } = process;
    const placed = placement?.container ?? null;
    const identity = claimed && (!placed || isSystemdUnit(placed.kind)) ? claimed : placed;
    process.container = identity;
    if (!identity) return;
    const container = this.containers.get(identity.id) ?? this.add(identity);
    container.members.push(process);
    if (identity !== placed || !placement || placement.paths.size <= container.hierarchies) return;
    if (this.containers.size > MAX_WATCHED_CONTAINERS) return;
    this.unwatch(container);
    container.hierarchies = placement.paths.size;
    for (const [name, watch] of cgroupWatches(placement.paths, this.facts.mounts)) {
      container.files[name] = this.files.watch(watch);
    }
  }

  private add(identity: ContainerIdentity): Container {
    const read: ReadFile = (name) => container.files[name]?.values ?? NO_VALUES;
    const container: Container = { identity, members: [], hierarchies: 0, files: {}, read, rate: null };
    this.containers.set(identity.id, container);
    return container;
  }

  private unwatch(container: Container): void {
    for (const file of Object.values(container.files)) this.files.unwatch(file);
    container.files = {};
    container.rate = null;
  }
}
