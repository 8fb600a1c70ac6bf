import type { ContainerView } from '../../../shared/container';
import type { NodeUsage, Privilege } from '../../../shared/node';
import type { ListedNames } from '../../config/policy/listed-names';
import type { Frame } from '../collect/frame-reader';
import type { CollectorFacts } from '../parse/facts';
import type { RuntimeContainer } from './container-names';
import { ContainerTable } from './container-table';
import { CpuAccounting } from './cpu-accounting';
import { NodeUsageMeter } from './node-usage';
import { collectorAccounts, otherConsoleProcesses } from './other-consoles';
import { ownProcesses } from './own-processes';
import type { ProcessColumns, TrackedProcess } from './process-columns';
import { ProcessTable } from './process-table';
import type { ConsoleStanding, NodeSnapshot, Process } from './snapshot';
import { WatchedFiles, type FileWatcher } from './watched-files';

export type FrameTimes = Pick<NodeSnapshot, 'requestedAt' | 'receivedAt' | 'sampledAt'>;

/** All that one link has told about its node. */
export class NodeModel implements NodeSnapshot {
  readonly table: ProcessTable;
  readonly userNames = new Map<number, string | null>();
  readonly groupNames = new Map<number, string | null>();
  /** By uid, whether sudo lets it kill as root. Asked only of the `consoleAccounts`. */
  readonly mayKill = new Map<number, boolean>();
  listedNames: ListedNames = new Map();
  readonly refusedDockers = new Set<number>();
  privilege: Privilege;
  frame = 0;
  requestedAt = 0;
  receivedAt = 0;
  sampledAt = 0;
  uptimeSeconds = 0;
  usage: NodeUsage;
  ownPids: ReadonlySet<number> = new Set();
  consoleAccounts: ReadonlyMap<number, ConsoleStanding> = new Map();
  otherConsoles: ReadonlyMap<number, ConsoleStanding> = new Map();

  private readonly files: WatchedFiles;
  readonly containerTable: ContainerTable;
  readonly usageMeter: NodeUsageMeter;
  readonly accounting: CpuAccounting;
  private derivedAt = -1;

  constructor(
    readonly facts: CollectorFacts,
    watcher: FileWatcher,
    private readonly minRateWindow: number,
  ) {
    this.table = new ProcessTable(facts);
    this.files = new WatchedFiles(watcher);
    this.containerTable = new ContainerTable(facts, this.files, this.userNames);
    this.usageMeter = new NodeUsageMeter(facts, this.files, this.table, this.containerTable);
    this.usage = this.usageMeter.measure(0, minRateWindow);
    this.accounting = new CpuAccounting(facts, this.table, this.files);
    watcher.findSlicesIn?.(this.accounting.counters.sliceFolders);
    this.privilege = facts.loginUid === 0 ? 'root' : null;
  }

  get processes(): ReadonlyMap<number, TrackedProcess> {
    return this.table.processes;
  }

  get initStartSeconds(): number {
    return this.processes.get(1)?.startSeconds ?? 0;
  }

  get newestStartTicks(): number {
    return this.table.newestStartTicks;
  }

  get containers(): ReadonlyMap<string, ContainerView> {
    return this.containerTable.views();
  }

  get columns(): ProcessColumns {
    return this.table.columns;
  }

  get runtimeContainers(): ReadonlySet<RuntimeContainer> {
    return this.containerTable.runtimeContainers;
  }

  memoryOf(process: Process): number {
    return this.containerTable.memoryOf(process);
  }

  apply(frame: Frame, { requestedAt, receivedAt, sampledAt }: FrameTimes): void {
    this.frame = frame.number;
    this.uptimeSeconds = frame.uptime;
    this.requestedAt = requestedAt;
    this.receivedAt = receivedAt;
    this.sampledAt = sampledAt;
    this.table.apply(frame, receivedAt);
    this.files.apply(frame.lines);
    this.derive();
    this.accounting.apply(frame, this.minRateWindow);
    this.derive();
    this.containerTable.measure(frame.uptime, this.minRateWindow);
    this.usage = this.usageMeter.measure(frame.uptime, this.minRateWindow);
  }

  /** Brings up to date what follows from the process table, which look-ups change between frames too. */
  derive(): void {
    if (this.derivedAt === this.table.revision) return;
    this.derivedAt = this.table.revision;
    this.containerTable.regroup(this.processes);
    this.ownPids = ownProcesses(this.processes, this.facts.collectorPid, this.facts.loginUid);
    const uids = [...collectorAccounts(this.processes, this.ownPids)];
    this.consoleAccounts = new Map(uids.map((uid) => [uid, this.standingOf(uid)]));
    this.otherConsoles = otherConsoleProcesses(this.processes, this.consoleAccounts);
    this.facts.partlyVisible = this.blindness();
  }

  private standingOf(uid: number): ConsoleStanding {
    const mayKill = uid === 0 || uid === this.facts.loginUid || this.mayKill.get(uid);
    if (mayKill === undefined) return 'pending';
    return mayKill ? 'confirmed' : 'unconfirmed';
  }

  private blindness(): string | null {
    const { mounts, loginUid } = this.facts;
    const options = mounts.findLast(({ point }) => point === '/proc')?.options ?? [];
    const hidepid = options.find((option) => /^hidepid=(?!0|off)/.test(option));
    if (!hidepid) return this.processes.has(1) ? null : 'the login account cannot see all processes';
    for (const { uid } of this.processes.values()) if (uid !== null && uid !== loginUid) return null;
    return loginUid === 0 ? null : `/proc is mounted with ${hidepid}, which hides other users' processes`;
  }
}
