import type { Link } from '../../node/collect/link';
import type { NodeModel } from '../../node/model/node-model';
import type { TrackedProcess } from '../../node/model/process-columns';
import { unescapeText } from '../../node/parse/escapes';

const BATCH = 2000;
const BLOCKED_AFTER_MS = 3000;
const RETRY_BLOCKED_AFTER_MS = 120_000;
const MAX_STUCK_READERS = 4;
const EMPTY_READS_BELIEVED = 3;
const MAX_ESCAPED_CHARS = 256 * 1024;

/** Reads processes' arguments, one reader at a time. A process whose read blocks is passed over. */
export class ArgsLookup {
  private readonly blockedUntil = new WeakMap<TrackedProcess, number>();
  private readonly emptyReads = new WeakMap<TrackedProcess, number>();
  private timer: NodeJS.Timeout | null = null;

  constructor(
    private readonly link: Link,
    private readonly model: NodeModel,
    private readonly onDone: () => void,
  ) {}

  get busy(): boolean {
    return this.timer !== null;
  }

  start(): void {
    const { table, receivedAt } = this.model;
    if (this.busy || table.unread.size === 0 || this.link.failure || this.stuckReaders() >= MAX_STUCK_READERS)
      return;
    const batch = [...table.unread]
      .filter((process) => (this.blockedUntil.get(process) ?? 0) <= receivedAt)
      .sort((a, b) => Number(a.state === 'D') - Number(b.state === 'D'))
      .slice(0, BATCH);
    if (batch.length > 0) this.read(batch);
  }

  close(): void {
    if (this.timer) clearTimeout(this.timer);
    this.timer = null;
  }

  private read(batch: TrackedProcess[]): void {
    const { table } = this.model;
    for (const process of batch) table.unread.delete(process);
    let next = 0;
    let pieces = '';

    const line = (text: string): void => {
      const [, pid, start, last, piece = ''] = /^(\d+) (\S+) ([01]) ?(.*)$/s.exec(text) ?? [];
      const process = batch[next];
      if (!process || Number(pid) !== process.pid) return;
      if (pieces.length < MAX_ESCAPED_CHARS) pieces += piece;
      if (last !== '1') return;
      if (Number(start) === process.startTicks && table.processes.get(process.pid) === process) {
        this.accept(process, unescapeText(pieces).split('\0'));
      }
      pieces = '';
      next++;
      this.timer?.refresh();
    };
    const done = (): void => {
      this.close();
      // The reader answers in order, so the first without an answer is the one that stopped it.
      const [culprit, ...rest] = batch.slice(next);
      if (culprit) this.blockedUntil.set(culprit, this.model.receivedAt + RETRY_BLOCKED_AFTER_MS);
      for (const process of culprit ? [...rest, culprit] : []) {
        if (table.processes.get(process.pid) === process) table.unread.add(process);
      }
      this.start();
      this.onDone();
    };
    const giveUp = this.link.lookup(
      'args',
      batch.map(({ pid }) => pid),
      { line, done },
    );
    this.timer = setTimeout(() => {
      giveUp();
      done();
    }, BLOCKED_AFTER_MS);
  }

  /** Arguments read as empty during an exec or an exit, so they are read again after the next frame. */
  private accept(process: TrackedProcess, argv: readonly string[]): void {
    const { table, receivedAt } = this.model;
    if (argv.some((argument) => argument.trim() !== '')) {
      this.emptyReads.delete(process);
      return table.setArguments(process, argv);
    }
    const reads = (this.emptyReads.get(process) ?? 0) + 1;
    this.emptyReads.set(process, reads);
    if (reads >= EMPTY_READS_BELIEVED) {
      if (process.state !== 'Z') table.setArguments(process, []);
      return;
    }
    this.blockedUntil.set(process, receivedAt + 1);
    table.unread.add(process);
  }

  /** Before Linux 5.3 a blocked reader cannot be killed, and it may be an earlier link's. */
  private stuckReaders(): number {
    let count = 0;
    for (const { state, uid, name } of this.model.processes.values()) {
      if (state === 'D' && uid === this.model.facts.loginUid && name.endsWith('awk')) count++;
    }
    return count;
  }
}
