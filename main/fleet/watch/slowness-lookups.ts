import { STALLED_PERCENT } from '../../../shared/finding';
import type { LookupKind } from '../../node/collect/lookup-kinds';
import type { DiskUse } from '../../node/model/lookup-answers';
import type { NodeModel } from '../../node/model/node-model';
import type { Process } from '../../node/model/snapshot';
import { type DiskCounters, parseDiskCounters } from '../../node/parse/disk-counters';
import { parseFileSystems } from '../../node/parse/file-systems';

export const SLOWNESS_KINDS = ['disks', 'io', 'waits'] as const satisfies LookupKind[];
type Kind = (typeof SLOWNESS_KINDS)[number];
type Ask = (kind: Kind, keys: (number | string)[], apply: (lines: string[]) => void) => void;

const DISKS_EVERY_READINGS = 10;
const BUSY_DISK_BYTES_PER_SECOND = 5 * 2 ** 20;
const MAX_PROCESSES = 100;
/** The collector splits a request at spaces and expands patterns. */
const ASKABLE_PATH = /^[\w./@:\\-]{1,400}$/;

interface Reading extends DiskCounters {
  /** With the parent that each had then. */
  processes: Map<Process, number>;
}

const ioFileOf = ({ pid }: Process): string => `${pid}/io`;

/** Asks what explains a slow node. These follow the slow files, and so keep up while the node is on screen. */
export class SlownessLookups {
  private handled = 0;
  private disksAskedIn = -Infinity;
  private last: Reading | null = null;

  constructor(
    private readonly model: NodeModel,
    private readonly running: ReadonlySet<LookupKind>,
    private readonly ask: Ask,
  ) {}

  start(): void {
    const { slowReadings } = this.model.usageMeter;
    if (slowReadings === this.handled) return;
    this.handled = slowReadings;
    this.askDisks();
    this.askIo();
    this.askWaits();
  }

  private get answers(): NodeModel['containerTable']['answers'] {
    return this.model.containerTable.answers;
  }

  private askDisks(): void {
    if (this.handled - this.disksAskedIn < DISKS_EVERY_READINGS) return;
    if (this.running.has('disks')) return void (this.answers.fileSystems = null);
    this.disksAskedIn = this.handled;
    this.ask('disks', [], (lines) => {
      const found = parseFileSystems(lines);
      this.answers.fileSystems = found.length > 0 ? found : null;
    });
  }

  private askWaits(): void {
    const stuck = [...(this.model.usageMeter.stuck.found?.keys() ?? [])].slice(0, MAX_PROCESSES);
    if (stuck.length === 0) this.answers.waits = new Map();
    if (stuck.length === 0 || this.running.has('waits')) return;
    this.ask(
      'waits',
      stuck.map(({ pid }) => pid),
      (lines) => {
        // The kernel gives 0 to whoever may not know.
        const found = new Map(
          lines.map((line) => [Number.parseInt(line), /^\d+ ([a-z_][\w.]{0,80})$/i.exec(line)?.[1]]),
        );
        this.answers.waits = new Map(stuck.map((process) => [process, found.get(process.pid) ?? null]));
      },
    );
  }

  private askIo(): void {
    const { usage, containerTable } = this.model;
    const traffic = (usage.diskReadBytesPerSecond ?? 0) + (usage.diskWriteBytesPerSecond ?? 0);
    const stalls = [
      usage.ioStallPercent,
      ...containerTable.measured.map((each) => each.figure('ioStallPercent')),
    ];
    const isCalledFor =
      traffic >= BUSY_DISK_BYTES_PER_SECOND || stalls.some((stall) => (stall ?? 0) >= STALLED_PERCENT.io);
    if (!isCalledFor || this.running.has('io')) return void (this.answers.diskUse = this.last = null);

    const processes = new Map(this.suspects().map((process) => [process, process.ppid]));
    const ids = new Set([...processes.keys()].flatMap(({ container }) => container?.id ?? []));
    const files = [...ids].flatMap((id) =>
      containerTable
        .diskFilesOf(id)
        .flatMap((path) => (ASKABLE_PATH.test(path) ? [[path, id] as const] : [])),
    );
    this.ask('io', [...[...processes.keys()].map(ioFileOf), ...files.map(([path]) => path)], (lines) => {
      const counters = parseDiskCounters(lines);
      const now = counters && { ...counters, processes };
      const { last } = this;
      this.answers.diskUse =
        last && now && now.uptime > last.uptime ? this.useBetween(last, now, files) : null;
      this.last = now;
    });
  }

  /** Whoever reads or writes much either waits or uses some CPU. Its parent takes over its counters when it ends. */
  private suspects(): Process[] {
    const { processes, ownPids } = this.model;
    const weightOf = (process: Process): number =>
      (this.answers.diskUse?.processes.get(process) ?? 0) +
      (process.state === 'D' ? 1e5 : 0) +
      (process.cpuPercent ?? Number(process.state === 'R'));
    const busy = [...processes.values()]
      .filter((process) => !process.kernelThread && weightOf(process) > 0 && !ownPids.has(process.pid))
      .sort((a, b) => weightOf(b) - weightOf(a))
      .flatMap((process) => [process, (process.ppid > 1 && processes.get(process.ppid)) || process]);
    return [...new Set(busy)].slice(0, MAX_PROCESSES);
  }

  private useBetween(last: Reading, now: Reading, files: (readonly [path: string, id: string])[]): DiskUse {
    const seconds = now.uptime - last.uptime;
    const isAlive = (process: Process): boolean => this.model.processes.get(process.pid) === process;
    const inherited = new Map<number, number>();
    for (const [process, ppid] of last.processes)
      if (!isAlive(process))
        inherited.set(ppid, (inherited.get(ppid) ?? 0) + (last.bytes.get(ioFileOf(process)) ?? 0));

    const use = {
      processes: new Map<Process, number>(),
      containers: new Map<string, number>(),
      unwritten: new Map<string, number>(),
      complete: true,
    };
    for (const process of now.processes.keys()) {
      const after = now.bytes.get(ioFileOf(process));
      const isNew = process.startSeconds >= last.uptime;
      const before = isNew ? 0 : last.processes.has(process) ? last.bytes.get(ioFileOf(process)) : undefined;
      if (after === undefined)
        use.complete &&= this.model.facts.loginUid === 0 || process.uid === this.model.facts.loginUid;
      else if (before !== undefined)
        use.processes.set(process, Math.max(0, after - before - (inherited.get(process.pid) ?? 0)) / seconds);
    }
    for (const [path, id] of files) {
      const [before, after, unwritten] = [last.bytes.get(path), now.bytes.get(path), now.unwritten.get(path)];
      if (before !== undefined && after !== undefined && after >= before)
        use.containers.set(id, (after - before) / seconds);
      if (unwritten !== undefined) use.unwritten.set(id, unwritten);
    }
    return use;
  }
}
