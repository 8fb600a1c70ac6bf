import type { ContainerIdentity, ContainerView } from '../../../shared/container';
import { MAX_WATCHED_CONTAINERS } from '../collect/limits';
import type { CollectorFacts } from '../parse/facts';
import { inherited } from './ancestry';
import { type CgroupFileName, cgroupWatches } from './cgroup-files';
import { cgroupCpuSeconds, containerFigures, type ReadFile } from './container-figures';
import {
  apptainerStartedBy,
  conmonOf,
  namedIdentity,
  type RuntimeContainer,
  runtimeContainerOf,
} from './container-names';
import { isSystemdUnit } from './placement';
import type { TrackedProcess } from './process-table';
import { CpuRate } from './rate';
import type { WatchedFile, WatchedFiles } from './watched-files';

interface Container {
  identity: ContainerIdentity;
  runtime: RuntimeContainer | null;
  members: TrackedProcess[];
  /** How many hierarchies its files come from; a starting job enters them one by one. */
  hierarchies: number;
  files: Partial<Record<CgroupFileName, WatchedFile>>;
  read: ReadFile;
  cpuSeconds: number | null;
  rate: CpuRate | null;
  /** Null once it is out of date. */
  view: ContainerView | null;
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
  readonly runtimeContainers = new Set<RuntimeContainer>();
  private readonly containers = new Map<string, Container>();
  private readonly views = new Map<string, ContainerView>();

  constructor(
    private readonly facts: CollectorFacts,
    private readonly files: WatchedFiles,
    private readonly userNames: ReadonlyMap<number, string | null>,
  ) {}

  regroup(processes: ReadonlyMap<number, TrackedProcess>): void {
    for (const container of this.containers.values()) {
      container.members.length = 0;
      container.view = null;
    }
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
      this.unwatch(container);
      this.containers.delete(id);
      this.views.delete(id);
    }
  }

  measure(changed: readonly TrackedProcess[], uptime: number, minRateWindow: number): void {
    for (const process of changed) {
      const container = process.container && this.containers.get(process.container.id);
      if (container) container.view = null;
    }
    for (const container of this.containers.values()) {
      if (container.view === null)
        container.cpuSeconds = cgroupCpuSeconds(container.read, this.facts.ticksPerSecond)?.value ?? null;
      const { cpuSeconds } = container;
      const before = container.rate?.percent;
      if (cpuSeconds === null) container.rate = null;
      else (container.rate ??= new CpuRate(cpuSeconds, uptime)).advance(cpuSeconds, uptime, minRateWindow);
      if (container.rate?.percent !== before) container.view = null;
    }
  }

  /** Built on request, and only for the containers in which something has changed. */
  view(): ReadonlyMap<string, ContainerView> {
    const { ticksPerSecond } = this.facts;
    for (const container of this.containers.values()) {
      if (container.view) continue;
      const { identity, members, read, rate } = container;
      container.view = containerFigures({
        identity,
        members,
        read,
        ticksPerSecond,
        cgroupCpuPercent: rate?.percent ?? null,
      });
      this.views.set(identity.id, container.view);
    }
    return this.views;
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
    if (!identity) return;
    const container = this.containers.get(identity.id) ?? this.add(identity);
    container.members.push(process);
    if (identity !== placed || !placement || placement.paths.size <= container.hierarchies) return;
    if (this.containers.size > MAX_WATCHED_CONTAINERS) return;
    this.unwatch(container);
    container.hierarchies = placement.paths.size;
    const outdate = (): void => void (container.view = null);
    for (const [name, watch] of cgroupWatches(placement.paths, this.facts.mounts)) {
      container.files[name] = this.files.watch(watch, outdate);
    }
  }

  private add(identity: ContainerIdentity): Container {
    const read: ReadFile = (name) => container.files[name]?.values ?? NO_VALUES;
    const container: Container = {
      identity,
      runtime: runtimeContainerOf(identity),
      members: [],
      hierarchies: 0,
      files: {},
      read,
      cpuSeconds: null,
      rate: null,
      view: null,
    };
    this.containers.set(identity.id, container);
    if (container.runtime) this.runtimeContainers.add(container.runtime);
    return container;
  }

  private unwatch(container: Container): void {
    for (const file of Object.values(container.files)) this.files.unwatch(file);
    container.files = {};
    container.cpuSeconds = container.rate = null;
  }
}
