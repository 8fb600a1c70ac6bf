import { randomBytes } from 'node:crypto';
import type { Readable } from 'node:stream';
import { messageOf } from '../../../shared/errors';
import { sharedText } from '../../base/shared-text';
import { failureFrom, hasCode } from '../transport/failures';
import type { Connection, Shell } from '../transport/transport';
import { collectorScript } from './collector-script';
import { type Frame, FrameReader } from './frame-reader';
import { splitLines } from './lines';
import type { LookupKind } from './lookup-kinds';

export interface FileWatch {
  path: string;
  /** None means the file's first line. */
  keys: readonly string[];
  /** A `shown` file is fast only while the node is on screen. */
  pace: 'fast' | 'shown' | 'slow';
}

export interface SampleRequest {
  files: 'least' | 'fast' | 'slow';
  inspect: readonly number[];
  /** The processes to read besides those that are new or lively. Null for all. */
  read: readonly number[] | null;
}

export interface LookupListener {
  line(text: string): void;
  done(): void;
}

interface Waiter<Value> {
  resolve(value: Value): void;
  reject(error: Error): void;
}

export class CollectorEnded extends Error {
  /** `status` is null if the link dropped. */
  constructor(
    readonly status: number | null,
    said: string,
  ) {
    const cause = status === null ? 'the link dropped' : `the collector ended with status ${status}`;
    super(said ? `${cause}: ${said}` : cause);
  }
}

const MAX_RESYNCS_IN_A_ROW = 20;

const watchLine = (handle: number, what: string): string => `watch ${handle} ${what}\n`;

/** The conversation with one collector. At most one sample is in flight, and frames reach the caller in order. */
export class Link {
  /** The node's facts, once the collector is ready. */
  readonly ready: Promise<string[]>;
  failure: Error | null = null;
  onFailure: () => void = () => {};

  private readonly marker = `@${randomBytes(8).toString('hex')}`;
  private readonly watches = new Map<number, string>();
  private readonly lookups = new Map<string, LookupListener>();
  private shell: Shell | null = null;
  private starting: Waiter<string[]> | null = null;
  private sampling: (Waiter<Frame> & { request: SampleRequest }) | null = null;
  private unsent = '';
  private lastComplaint = '';
  private asked = 0;
  private needsFull = true;
  private needsListing = false;
  private resyncs = 0;
  private lookupCount = 0;

  constructor(
    connection: Pick<Connection, 'openShell'>,
    patienceSeconds: number,
    private readonly signal: AbortSignal,
  ) {
    this.ready = new Promise((resolve, reject) => (this.starting = { resolve, reject }));
    signal.addEventListener('abort', this.abort);
    if (signal.aborted) this.abort();
    connection.openShell().then(
      (shell) => this.start(shell, patienceSeconds),
      (error: unknown) => this.close(new Error(messageOf(error))),
    );
  }

  sample(request: SampleRequest): Promise<Frame> {
    if (this.failure) return Promise.reject(this.failure);
    return new Promise((resolve, reject) => {
      this.sampling = { resolve, reject, request };
      this.askForFrame();
    });
  }

  /** Takes effect with the next sample, as does `unwatch`. */
  watch(handle: number, { pace, keys, path }: FileWatch): void {
    const what = sharedText(`${pace} ${keys.join(',') || '-'} ${path}`);
    this.watches.set(handle, what);
    this.unsent += watchLine(handle, what);
  }

  unwatch(handle: number): void {
    this.watches.delete(handle);
    this.unsent += `unwatch ${handle}\n`;
  }

  /** The shell expands these, so a folder with an unusual name is left out. */
  findSlicesIn(folders: readonly string[]): void {
    const plain = folders.filter((folder) => /^[\w/,.-]+$/.test(folder));
    if (plain.length > 0)
      this.unsent += `slices ${plain.map((folder) => `${folder}/user-*.slice`).join(' ')}\n`;
  }

  /** Returns a function that gives the look-up up; the node can only end the latest `args` one. */
  lookup(kind: LookupKind, keys: readonly (number | string)[], listener: LookupListener): () => void {
    const job = String(++this.lookupCount);
    this.lookups.set(job, listener);
    this.write(`${['lookup', kind, job, ...keys].join(' ')}\n`);
    return () => {
      this.lookups.delete(job);
      this.write(`cancel ${job}\n`);
    };
  }

  close(cause: Error): void {
    if (this.failure) return;
    this.failure = cause;
    this.lookups.clear();
    this.signal.removeEventListener('abort', this.abort);
    this.shell?.stdin.end();
    this.shell?.close();
    this.starting?.reject(cause);
    this.sampling?.reject(cause);
    this.onFailure();
  }

  private readonly abort = (): void => this.close(new Error('closed'));

  private start(shell: Shell, patienceSeconds: number): void {
    if (this.failure) return shell.close();
    this.shell = shell;
    const reader = new FrameReader(this.marker, {
      ready: (facts) => this.onReady(facts),
      frame: (frame) => this.onFrame(frame),
    });
    this.listen(shell.stdout, (line) => reader.read(line));
    this.listen(shell.stderr, (line) => this.onSideLine(line));
    // A failed write is followed by the shell's exit, which has the better cause.
    shell.stdin.on('error', () => {});
    void shell.exited.then((status) => {
      const said = this.lastComplaint || reader.banner;
      // Some servers let the login through, and refuse its session.
      const refusal = failureFrom(said);
      this.close(hasCode(refusal, 'adoptRefused') ? refusal : new CollectorEnded(status, said));
    });
    this.write(collectorScript(this.marker, patienceSeconds));
  }

  private write(text: string): void {
    if (!this.failure) this.shell?.stdin.write(text);
  }

  private listen(stream: Readable, onLine: (line: string) => void): void {
    const push = splitLines(onLine);
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      try {
        if (!this.failure) push(chunk);
      } catch (error) {
        this.close(new Error(messageOf(error)));
      }
    });
  }

  private askForFrame(): void {
    if (!this.sampling) return;
    const { files, inspect, read } = this.sampling.request;
    const kind = this.needsFull ? 'full' : !read ? 'delta' : this.needsListing ? 'relist' : 'quiet';
    const words = ['sample', ++this.asked, kind, files, ...inspect, ...(read ?? []).map((pid) => -pid)];
    this.write(`${this.unsent}${words.join(' ')}\n`);
    this.unsent = '';
  }

  private resync(): void {
    if (++this.resyncs > MAX_RESYNCS_IN_A_ROW) {
      throw new Error(`the collector keeps starting over: ${this.lastComplaint || 'no reason given'}`);
    }
    this.needsFull = true;
    this.askForFrame();
  }

  private onReady(facts: string[]): void {
    if (this.starting) {
      this.starting.resolve(facts);
      this.starting = null;
      return;
    }
    this.unsent = [...this.watches].map(([handle, watch]) => watchLine(handle, watch)).join('');
    this.resync();
  }

  private onFrame(frame: Frame): void {
    const isRepeatOrSuperseded = frame.number < this.asked || (frame.number === this.asked && !this.sampling);
    if (isRepeatOrSuperseded) return;
    if (frame.number !== this.asked || (this.needsFull && !frame.full)) return this.resync();
    this.needsFull = false;
    this.needsListing = frame.lines.at(-1) === 'l';
    this.resyncs = 0;
    this.lastComplaint = '';
    this.sampling?.resolve(frame);
    this.sampling = null;
  }

  private onSideLine(line: string): void {
    // A login script may have left a line unfinished.
    const start = line.indexOf(this.marker);
    if (start < 0) {
      this.lastComplaint = line.trim().slice(0, 200) || this.lastComplaint;
      return;
    }
    const [head = '', kind, job = ''] = /^\S+ (\w+) (\d+) ?/.exec(line.slice(start)) ?? [];
    const listener = this.lookups.get(job);
    if (kind !== 'done') return listener?.line(line.slice(start + head.length));
    this.lookups.delete(job);
    listener?.done();
  }
}
