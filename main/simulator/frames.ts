import { openKernelFile, USER_SHARE, type FileContent } from './kernel-files';
import { PAGE_BYTES, TICKS_PER_SECOND, type SimulatedProcess } from './machine';
import type { SimulatedNode } from './simulated-node';

interface WatchedFile {
  read: () => FileContent;
  keys: string[] | null;
  slow: boolean;
  sent: string | null;
}

const PF_KTHREAD = 0x0020_0000;
const PF_RANDOMIZE = 0x0040_0000;

/** Writes one collector's frames, remembering what it has sent so that a delta holds only changes. */
export class FrameWriter {
  private readonly files = new Map<string, WatchedFile>();
  private readonly sent = new Map<SimulatedProcess, { ppid: number; stopped: boolean }>();
  private sentRevision = -1;

  constructor(private readonly node: SimulatedNode) {}

  watch(handle: string, slow: boolean, keys: string[] | null, path: string): void {
    this.files.set(handle, { read: openKernelFile(this.node, path), keys, slow, sent: null });
  }

  unwatch(handle: string): void {
    this.files.delete(handle);
  }

  lines(full: boolean, slow: boolean): string[] {
    const { machine } = this.node;
    const lines: string[] = [];
    if (full) this.sent.clear();
    for (const process of machine.busy) {
      if (this.sent.has(process)) lines.push(`u ${process.pid} ${counters(process)}`, ...childLines(process));
    }
    if (full || this.sentRevision !== machine.revision) this.addTableChanges(lines);
    for (const [handle, file] of this.files) {
      if (file.slow && file.sent !== null && !slow && !full) continue;
      const values = valuesOf(file);
      if (full || values !== file.sent) lines.push(`f ${handle} ${values}`);
      file.sent = values;
    }
    return lines;
  }

  private addTableChanges(lines: string[]): void {
    const { processes, revision } = this.node.machine;
    this.sentRevision = revision;
    for (const process of this.sent.keys()) {
      if (processes.has(process.pid)) continue;
      this.sent.delete(process);
      lines.push(`x ${process.pid}`);
    }
    for (const process of processes.values()) {
      const { pid, ppid, stopped, uid } = process;
      const before = this.sent.get(process);
      if (before?.ppid === ppid && before.stopped === stopped) continue;
      this.sent.set(process, { ppid, stopped });
      lines.push(statLine(process), ...childLines(process));
      if (!before) lines.push(`d ${pid} ${uid} 0 ${uid} 0::${process.cgroup.path}`);
    }
  }
}

export function stateOf({ stopped, task }: SimulatedProcess): string {
  if (stopped) return 'T';
  if (task.stuckIn) return 'D';
  return (task.cores ?? 0) >= 0.5 && !task.worksIn ? 'R' : 'S';
}

function counters(process: SimulatedProcess): string {
  const ticks = (process.task.worksIn ? 0 : process.cpuSeconds) * TICKS_PER_SECOND;
  const user = Math.floor(ticks * USER_SHARE);
  const system = Math.floor(ticks * (1 - USER_SHARE));
  return `${stateOf(process)} 0 ${user} ${system} ${process.rssPages * 2 * PAGE_BYTES} ${process.rssPages}`;
}

function childLines({ pid, task, cpuSeconds }: SimulatedProcess): string[] {
  return task.worksIn === 'children' ? [`c ${pid} ${Math.floor(cpuSeconds * TICKS_PER_SECOND)}`] : [];
}

function statLine(process: SimulatedProcess): string {
  const { pid, ppid, session, tty, startTicks, name, task } = process;
  const flags = task.command === '' ? PF_KTHREAD : PF_RANDOMIZE;
  const threads = Math.ceil(task.cores || 1);
  return `p ${pid} ${counters(process)} ${ppid} ${session} ${tty} ${flags} 0 ${threads} ${startTicks} ${name}`;
}

function valuesOf({ read, keys }: WatchedFile): string {
  const content = read();
  if (content === null) return '-';
  return typeof content === 'string'
    ? content
    : (keys ?? []).map((key) => content[key.replace('^', '')] ?? '').join('\t');
}
