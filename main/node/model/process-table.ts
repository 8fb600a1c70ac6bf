import { basename } from 'node:path/posix';
import { isShortLived, SHORT_LIVED_NAME } from '../../../shared/short-lived';
import { sharedByText, sharedText } from '../../base/shared-text';
import type { Frame } from '../collect/frame-reader';
import { MAX_ARGS_CHARS_PER_NODE, MAX_PROCESSES } from '../collect/limits';
import { containerOfCommand } from '../containers/identify';
import type { CollectorFacts } from '../parse/facts';
import { parseStat, parseStatCounters, parseTicks, type StatCounters } from '../parse/proc-stat';
import { parseDetails } from '../parse/proc-status';
import { parsePsRow } from '../parse/ps';
import { CpuUse } from './cpu-use';
import { membershipOf } from './membership';
import { type Command, ProcessColumns, type TrackedProcess } from './process-columns';

const NONE: readonly never[] = [];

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
  /** Those that the last frame showed to have run. */
  readonly ran = new Set<TrackedProcess>();
  readonly cpuUse = new CpuUse();
  /** Called while the process still has its verdict. */
  onEnd: (process: TrackedProcess) => void = () => {};

  /** Their arguments are still those of the program that they ran before. */
  private readonly renamed = new Set<TrackedProcess>();
  private argsChars = 0;
  private frame = { number: 0, receivedAt: 0 };

  readonly columns: ProcessColumns;

  constructor(private readonly facts: CollectorFacts) {
    this.columns = new ProcessColumns(facts.source === 'ps' ? 1 : facts.ticksPerSecond);
  }

  apply({ number, full, lines }: Frame, receivedAt: number): void {
    this.frame = { number, receivedAt };
    this.ran.clear();
    if (full) this.columns.fit(Math.min(MAX_PROCESSES, lines.filter((line) => line[0] === 'p').length));
    for (const process of this.renamed) this.forgetArguments(process);
    const unlisted = full ? new Set(this.processes.keys()) : null;
    for (const line of lines) {
      const listed = this.applyLine(line);
      if (listed) unlisted?.delete(listed.pid);
    }
    for (const pid of unlisted ?? NONE) if (!isShortLived({ pid })) this.remove(pid);
    this.columns.fit(this.processes.size);
    if (this.facts.source === 'proc') for (const process of this.ran) process.childCpuSeconds ??= 0;
    this.cpuUse.endFrame(this.processes);
  }

  /** A row that no line of the node's is about. */
  addShortLived(pid: number, startSeconds: number): TrackedProcess {
    const row = this.columns.add(
      pid,
      Math.round(startSeconds * this.columns.rows.ticksPerSecond),
      this.frame.receivedAt,
    );
    row.name = SHORT_LIVED_NAME;
    row.command = { executable: SHORT_LIVED_NAME, args: SHORT_LIVED_NAME };
    this.argsChars += SHORT_LIVED_NAME.length;
    this.processes.set(pid, row);
    this.revision++;
    return row;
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
    else if (line[0] === 't' || line[0] === 'c') this.applyTicks(line);
    else if (line[0] === 'u') {
      const counters = parseStatCounters(line);
      const process = counters && this.processes.get(counters.pid);
      if (process) this.applyCounters(process, counters);
    }
    return undefined;
  }

  private applyTicks(line: string): void {
    const parsed = parseTicks(line);
    const process = parsed && this.processes.get(parsed.pid);
    if (!process) return;
    const seconds = parsed.ticks / this.facts.ticksPerSecond;
    if (line[0] === 'c') this.cpuUse.noteChildren(process, seconds);
    else this.applyActivity(process, process.state, seconds);
  }

  private applyStat(line: string): TrackedProcess | undefined {
    const stat = parseStat(line);
    if (!stat || isShortLived(stat)) return undefined;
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
    process.state = state;
    this.cpuUse.noteOwn(process, cpuSeconds);
    this.ran.add(process);
  }

  private applyDetails(line: string): void {
    const details = parseDetails(line);
    const process = details && this.processes.get(details.pid);
    if (!process) return;
    process.uid = details.uid;
    process.swapBytes = details.swapBytes;
    const { gidsText, cgroupText } = details;
    process.membership = membershipOf(cgroupText === null ? gidsText : `${gidsText} ${cgroupText}`);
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
    this.cpuUse.noteNew(process, cpuSeconds);
    this.processes.set(pid, process);
    this.newestStartTicks = Math.max(this.newestStartTicks, startTicks);
    this.revision++;
    return process;
  }

  remove(pid: number): void {
    const process = this.processes.get(pid);
    if (!process) return;
    if (!isShortLived(process)) {
      this.onEnd(process);
      this.cpuUse.noteEnd(process);
    }
    this.processes.delete(pid);
    this.ran.delete(process);
    this.unread.delete(process);
    this.renamed.delete(process);
    this.argsChars -= process.args?.length ?? 0;
    this.columns.remove(process);
    this.revision++;
  }
}
