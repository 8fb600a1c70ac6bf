import { basename } from 'node:path/posix';
import { sharedByText, sharedText } from '../../base/shared-text';
import type { Frame } from '../collect/frame-reader';
import { MAX_ARGS_CHARS_PER_NODE, MAX_PROCESSES } from '../collect/limits';
import { containerOfCommand } from '../containers/identify';
import type { CollectorFacts } from '../parse/facts';
import { parseStat, parseStatCounters, type StatCounters } from '../parse/proc-stat';
import { parseDetails, parseGids } from '../parse/proc-status';
import { parsePsRow } from '../parse/ps';
import { placementOf } from './placement';
import { type Command, type Membership, ProcessColumns, type TrackedProcess } from './process-columns';
import { CpuRate } from './rate';

const NONE: readonly never[] = [];

const sharedPlacement = sharedByText(placementOf);

/** Group ids hold no space. A cgroup file that could not be read has no text after them. */
const sharedMembership = sharedByText((text): Membership => {
  const divide = text.indexOf(' ');
  if (divide === -1) return { gids: parseGids(text), placement: null };
  return { gids: parseGids(text.slice(0, divide)), placement: sharedPlacement(text.slice(divide + 1)) };
});

/** The key is the length of the executable, a space, and the arguments. */
const sharedCommand = sharedByText((text): Command => {
  const joined = text.slice(text.indexOf(' ') + 1);
  return { executable: joined.slice(0, Number.parseInt(text)), args: joined.trimEnd() };
});

/** One node's processes, kept current by frames. A frame costs in proportion to what changed. */
export class ProcessTable {
  readonly processes = new Map<number, TrackedProcess>();
  /** Grows whenever something changes that a verdict or a container's membership can rest on. */
  revision = 0;
  newestStartTicks = 0;
  /** New and renamed processes. Whoever reads their arguments removes them. */
  readonly unread = new Set<TrackedProcess>();

  /** Their arguments are still those of the program that they ran before. */
  private readonly renamed = new Set<TrackedProcess>();
  private readonly moving = new Map<TrackedProcess, CpuRate>();
  private argsChars = 0;
  private frame = { number: 0, uptime: 0, previousUptime: 0, receivedAt: 0 };

  readonly columns: ProcessColumns;

  constructor(private readonly facts: CollectorFacts) {
    this.columns = new ProcessColumns(facts.source === 'ps' ? 1 : facts.ticksPerSecond);
  }

  apply({ number, uptime, full, lines }: Frame, receivedAt: number, minRateWindow: number): void {
    this.frame = { number, uptime, previousUptime: this.frame.uptime, receivedAt };
    if (full) this.columns.fit(Math.min(MAX_PROCESSES, lines.filter((line) => line[0] === 'p').length));
    for (const process of this.renamed) this.forgetArguments(process);
    const unlisted = full ? new Set(this.processes.keys()) : null;
    for (const line of lines) {
      const listed = this.applyLine(line);
      if (listed) unlisted?.delete(listed.pid);
    }
    for (const pid of unlisted ?? NONE) this.remove(pid);
    this.columns.fit(this.processes.size);
    for (const [process, rate] of this.moving) {
      rate.advance(process.cpuSeconds, uptime, minRateWindow);
      process.cpuPercent = rate.percent;
      if (rate.restsAt(process.cpuSeconds)) this.moving.delete(process);
    }
  }

  setArguments(process: TrackedProcess, argv: readonly string[]): void {
    const joined = argv.join(' ');
    const args = joined.trimEnd();
    const argsChars = this.argsChars + args.length - (process.args?.length ?? 0);
    if (argsChars > MAX_ARGS_CHARS_PER_NODE) return;
    this.renamed.delete(process);
    if (args === process.args) return;
    this.argsChars = argsChars;
    process.command = sharedCommand(`${argv[0]?.length ?? 0} ${joined}`);
    process.claimed = containerOfCommand(process.command.args) ?? process.claimed;
    this.revision++;
  }

  private forgetArguments(process: TrackedProcess): void {
    this.renamed.delete(process);
    this.argsChars -= process.args?.length ?? 0;
    process.command = null;
    this.revision++;
  }

  private applyLine(line: string): TrackedProcess | undefined {
    if (line[0] === 'p') return this.applyStat(line);
    if (line[0] === 'r') return this.applyPsRow(line);
    if (line[0] === 'd') this.applyDetails(line);
    else if (line[0] === 'x') this.remove(Number(line.slice(2)));
    else if (line[0] === 'u') {
      const counters = parseStatCounters(line);
      const process = counters && this.processes.get(counters.pid);
      if (process) this.applyCounters(process, counters);
    }
    return undefined;
  }

  private applyStat(line: string): TrackedProcess | undefined {
    const stat = parseStat(line);
    if (!stat) return undefined;
    const { ticksPerSecond } = this.facts;
    const process = this.identify(stat.pid, stat.startTicks, stat.cpuTicks / ticksPerSecond);
    const isZombie = stat.state === 'Z';
    if (process.ppid !== stat.ppid || process.name !== stat.name || isZombie) this.revision++;
    if (stat.kernelThread) this.setArguments(process, NONE);
    else if (isZombie && stat.threads <= 1) this.unread.delete(process);
    else if (process.name !== stat.name || process.args === null) this.unread.add(process);
    if (!stat.kernelThread && process.name !== stat.name && process.args !== null) this.renamed.add(process);
    process.ppid = stat.ppid;
    process.session = stat.session;
    process.tty = stat.tty;
    if (process.name !== stat.name) process.name = sharedText(stat.name);
    process.kernelThread = stat.kernelThread;
    process.nice = stat.nice;
    process.threads = stat.threads;
    this.applyCounters(process, stat);
    return process;
  }

  private applyCounters(process: TrackedProcess, counters: StatCounters): void {
    this.applyActivity(process, counters.state, counters.cpuTicks / this.facts.ticksPerSecond);
    process.majorFaults = counters.majorFaults;
    process.virtualBytes = counters.virtualBytes;
    process.rssBytes = Math.max(0, counters.rssPages) * this.facts.pageBytes;
  }

  private applyActivity(process: TrackedProcess, state: string, cpuSeconds: number): void {
    if (state === 'Z' && process.state !== 'Z') this.revision++;
    if (cpuSeconds !== process.cpuSeconds && !this.moving.has(process)) {
      const rate = new CpuRate(process.cpuSeconds, this.frame.previousUptime);
      rate.percent = process.cpuPercent;
      this.moving.set(process, rate);
    }
    process.state = state;
    process.cpuSeconds = cpuSeconds;
  }

  private applyDetails(line: string): void {
    const details = parseDetails(line);
    const process = details && this.processes.get(details.pid);
    if (!process) return;
    process.uid = details.uid;
    process.swapBytes = details.swapBytes;
    const { gidsText, cgroupText } = details;
    process.membership = sharedMembership(cgroupText === null ? gidsText : `${gidsText} ${cgroupText}`);
    process.inspectedIn = this.frame.number;
    this.revision++;
  }

  private applyPsRow(line: string): TrackedProcess | undefined {
    const row = parsePsRow(line.slice(2));
    if (!row) return undefined;
    const process = this.identify(row.pid, row.startEpochSeconds, row.cpuSeconds);
    if (process.ppid !== row.ppid || process.uid !== row.uid) this.revision++;
    this.setArguments(process, row.args.split(' '));
    this.applyActivity(process, row.state, row.cpuSeconds);
    process.name = basename(process.executable ?? '');
    process.ppid = row.ppid;
    process.uid = row.uid;
    process.nice = row.nice;
    process.rssBytes = row.rssBytes;
    process.virtualBytes = row.virtualBytes;
    process.inspectedIn = this.frame.number;
    return process;
  }

  /** The process with this identity. Whatever had its PID before is gone. */
  private identify(pid: number, startTicks: number, cpuSeconds: number): TrackedProcess {
    const known = this.processes.get(pid);
    if (known?.startTicks === startTicks) return known;
    this.remove(pid);
    if (this.processes.size >= MAX_PROCESSES) throw new Error('the node has more than 100,000 processes');
    const process = this.columns.add(pid, startTicks, this.frame.receivedAt);
    process.cpuSeconds = cpuSeconds;
    this.processes.set(pid, process);
    this.newestStartTicks = Math.max(this.newestStartTicks, startTicks);
    this.moving.set(process, new CpuRate(cpuSeconds, this.frame.uptime));
    this.revision++;
    return process;
  }

  private remove(pid: number): void {
    const process = this.processes.get(pid);
    if (!process) return;
    this.processes.delete(pid);
    this.moving.delete(process);
    this.unread.delete(process);
    this.renamed.delete(process);
    this.argsChars -= process.args?.length ?? 0;
    this.columns.remove(process);
    this.revision++;
  }
}
