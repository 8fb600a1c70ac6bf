import type { ContainerIdentity } from '../../../shared/container';
import { listFigures, PROCESS_FIGURES, type ProcessFigures } from '../../../shared/figures';
import type { GpuUse } from '../../../shared/process';
import type { Judgement } from '../../../shared/verdict';
import type { Placement } from './placement';
import type { Process, ProcessRows } from './snapshot';

// A fleet has a million processes. As objects they would be most of the memory, of the garbage collector's work and
// of a search's time, so each node keeps them in three arrays, and a process is only a row number.

export interface Command {
  executable: string;
  args: string;
}

/** What a `d` line says of many processes alike. */
export interface Membership {
  gids: readonly number[];
  placement: Placement | null;
  /** By hierarchy, the cgroup whose CPU counter they are set against. */
  counted: Record<'v1' | 'v2', string> | null;
}

const FIGURES = listFigures(PROCESS_FIGURES);
const [START_TICKS, FIRST_SEEN_AT, FIRST_FIGURE] = [0, 1, 2];
export const NUMBERS = FIRST_FIGURE + FIGURES.length;
const [PID, PPID, SESSION, TTY, UID, INSPECTED_IN, NICE, STATE] = [0, 1, 2, 3, 4, 5, 6, 7];
const INTEGERS = 8;
export const [PROCESS, NAME, COMMAND, MEMBERSHIP, CONTAINER, JUDGEMENT] = [0, 1, 2, 3, 4, 5];
export const OBJECTS = 6;

/** Beside the letter, in the cell of the state. */
const KERNEL_THREAD = 0x100;
/** No account has it: to the kernel it means "unchanged". */
const NO_UID = -1;
const NONE: readonly never[] = [];
const SPARE_ROWS = 8;

const BLANK_NUMBERS = [0, 0, ...FIGURES.map(({ always }) => (always ? 0 : NaN))];

export class Rows {
  numbers = new Float64Array(0);
  integers = new Int32Array(0);
  objects: unknown[] = [];
  /** Few processes have these, so they go by PID. */
  readonly gpus = new Map<number, readonly GpuUse[]>();
  readonly claims = new Map<number, ContainerIdentity>();

  constructor(readonly ticksPerSecond: number) {}

  resize(capacity: number, kept: number): void {
    const { numbers, integers, objects } = this;
    this.numbers = new Float64Array(capacity * NUMBERS);
    this.integers = new Int32Array(capacity * INTEGERS);
    this.numbers.set(numbers.subarray(0, kept * NUMBERS));
    this.integers.set(integers.subarray(0, kept * INTEGERS));
    this.objects = objects
      .slice(0, kept * OBJECTS)
      .concat(Array<null>((capacity - kept) * OBJECTS).fill(null));
  }

  copy(row: number, from: Rows, fromRow: number): void {
    this.numbers.set(from.numbers.subarray(fromRow * NUMBERS, (fromRow + 1) * NUMBERS), row * NUMBERS);
    this.integers.set(from.integers.subarray(fromRow * INTEGERS, (fromRow + 1) * INTEGERS), row * INTEGERS);
    for (let cell = 0; cell < OBJECTS; cell++)
      this.objects[row * OBJECTS + cell] = from.objects[fromRow * OBJECTS + cell];
  }
}

export class Row {
  declare lastedSeconds?: number;

  constructor(
    public rows: Rows,
    public row: number,
  ) {}

  get pid(): number {
    return this.integer(PID);
  }
  get startTicks(): number {
    return this.rows.numbers[this.row * NUMBERS + START_TICKS] as number;
  }
  get startSeconds(): number {
    return this.startTicks / this.rows.ticksPerSecond;
  }
  get firstSeenAt(): number {
    return this.rows.numbers[this.row * NUMBERS + FIRST_SEEN_AT] as number;
  }
  get ppid(): number {
    return this.integer(PPID);
  }
  set ppid(value) {
    this.setInteger(PPID, value);
  }
  get session(): number {
    return this.integer(SESSION);
  }
  set session(value) {
    this.setInteger(SESSION, value);
  }
  get tty(): number {
    return this.integer(TTY);
  }
  set tty(value) {
    this.setInteger(TTY, value);
  }
  get nice(): number {
    return this.integer(NICE);
  }
  set nice(value) {
    this.setInteger(NICE, value);
  }
  get inspectedIn(): number {
    return this.integer(INSPECTED_IN);
  }
  set inspectedIn(value) {
    this.setInteger(INSPECTED_IN, value);
  }
  get uid(): number | null {
    const uid = this.integer(UID);
    return uid === NO_UID ? null : uid >>> 0;
  }
  set uid(value) {
    this.setInteger(UID, value ?? NO_UID);
  }
  get state(): string {
    const code = this.integer(STATE) & ~KERNEL_THREAD;
    return code === 0 ? '' : String.fromCharCode(code);
  }
  set state(letter) {
    this.setInteger(STATE, (this.integer(STATE) & KERNEL_THREAD) | (letter.charCodeAt(0) & 0xff));
  }
  get kernelThread(): boolean {
    return (this.integer(STATE) & KERNEL_THREAD) !== 0;
  }
  set kernelThread(is) {
    this.setInteger(STATE, (this.integer(STATE) & ~KERNEL_THREAD) | (is ? KERNEL_THREAD : 0));
  }
  get name(): string {
    return this.object(NAME) as string;
  }
  set name(value) {
    this.setObject(NAME, value);
  }
  /** Null until read. */
  get command(): Command | null {
    return this.object(COMMAND) as Command | null;
  }
  set command(value) {
    this.setObject(COMMAND, value);
  }
  get args(): string | null {
    return this.command?.args ?? null;
  }
  get executable(): string | null {
    return this.command?.executable ?? null;
  }
  get membership(): Membership | null {
    return this.object(MEMBERSHIP) as Membership | null;
  }
  set membership(value) {
    this.setObject(MEMBERSHIP, value);
  }
  get gids(): readonly number[] {
    return this.membership?.gids ?? NONE;
  }
  get placement(): Placement | null {
    return this.membership?.placement ?? null;
  }
  get cgroup(): string | null {
    return this.placement?.cgroup ?? null;
  }
  get cgroups(): readonly string[] {
    return this.placement?.cgroups ?? NONE;
  }
  get container(): ContainerIdentity | null {
    return this.object(CONTAINER) as ContainerIdentity | null;
  }
  set container(value) {
    this.setObject(CONTAINER, value);
  }
  /** The verdict that stands. */
  get judgement(): Judgement | null {
    return this.object(JUDGEMENT) as Judgement | null;
  }
  set judgement(value) {
    this.setObject(JUDGEMENT, value);
  }
  get gpus(): readonly GpuUse[] {
    return this.rows.gpus.size === 0 ? NONE : (this.rows.gpus.get(this.pid) ?? NONE);
  }
  set gpus(uses) {
    if (uses.length > 0) this.rows.gpus.set(this.pid, uses);
    else this.rows.gpus.delete(this.pid);
  }
  /** The container that its own command line, or an ancestor's, names. */
  get claimed(): ContainerIdentity | null {
    return this.rows.claims.size === 0 ? null : (this.rows.claims.get(this.pid) ?? null);
  }
  set claimed(identity) {
    if (identity) this.rows.claims.set(this.pid, identity);
    else this.rows.claims.delete(this.pid);
  }

  private integer(cell: number): number {
    return this.rows.integers[this.row * INTEGERS + cell] as number;
  }
  private setInteger(cell: number, value: number): void {
    this.rows.integers[this.row * INTEGERS + cell] = value;
  }
  private object(cell: number): unknown {
    return this.rows.objects[this.row * OBJECTS + cell];
  }
  private setObject(cell: number, value: unknown): void {
    this.rows.objects[this.row * OBJECTS + cell] = value;
  }
}

for (const [index, { name }] of FIGURES.entries()) {
  const cell = FIRST_FIGURE + index;
  Object.defineProperty(Row.prototype, name, {
    get(this: Row) {
      const value = this.rows.numbers[this.row * NUMBERS + cell] as number;
      return Number.isNaN(value) ? null : value;
    },
    set(this: Row, value: number | null) {
      this.rows.numbers[this.row * NUMBERS + cell] = value ?? NaN;
    },
  });
}

export type TrackedProcess = Row & ProcessFigures;

export function isTracked(process: Process): process is TrackedProcess {
  return process instanceof Row;
}

export function cellOf(name: keyof ProcessFigures): number {
  return FIRST_FIGURE + FIGURES.findIndex((figure) => figure.name === name);
}

/** As fast for a figure that is chosen at run time as `process.cpuPercent` is. */
export function figureReader(name: keyof ProcessFigures): (process: Process) => number | null {
  const cell = cellOf(name);
  return (process) => {
    if (!isTracked(process)) return process[name];
    const value = process.rows.numbers[process.row * NUMBERS + cell] as number;
    return Number.isNaN(value) ? null : value;
  };
}

/** One node's processes, packed. */
export class ProcessColumns implements ProcessRows {
  readonly rows: Rows;
  size = 0;
  private capacity = 0;

  constructor(ticksPerSecond: number) {
    this.rows = new Rows(ticksPerSecond);
  }

  get hasClaims(): boolean {
    return this.rows.claims.size > 0;
  }

  /** Makes room for about this many, and gives back what is far more. */
  fit(count: number): void {
    if (count <= this.capacity && this.capacity <= 2 * count + 4 * SPARE_ROWS) return;
    this.capacity = Math.ceil(1.05 * Math.max(count, this.size)) + SPARE_ROWS;
    this.rows.resize(this.capacity, this.size);
  }

  add(pid: number, startTicks: number, firstSeenAt: number): TrackedProcess {
    if (this.size === this.capacity) this.fit(1.2 * this.size + 1);
    const { numbers, integers, objects } = this.rows;
    const row = this.size++;
    const process = new Row(this.rows, row) as TrackedProcess;
    numbers.set(BLANK_NUMBERS, row * NUMBERS);
    numbers[row * NUMBERS + START_TICKS] = startTicks;
    numbers[row * NUMBERS + FIRST_SEEN_AT] = firstSeenAt;
    integers.fill(0, row * INTEGERS, (row + 1) * INTEGERS);
    integers[row * INTEGERS + PID] = pid;
    objects[row * OBJECTS + PROCESS] = process;
    process.uid = null;
    process.name = '';
    return process;
  }

  /** Whoever still holds the process goes on seeing it as it last was, and never the one that takes its row. */
  remove(process: TrackedProcess): void {
    const { rows } = this;
    const { row, gpus, claimed } = process;
    const own = new Rows(rows.ticksPerSecond);
    own.resize(1, 0);
    own.copy(0, rows, row);
    Object.assign(process, { gpus: NONE, claimed: null });
    Object.assign(process, { rows: own, row: 0, gpus, claimed, judgement: null });

    const last = --this.size;
    if (row !== last) {
      rows.copy(row, rows, last);
      (rows.objects[row * OBJECTS + PROCESS] as Row).row = row;
    }
    rows.objects.fill(null, last * OBJECTS, (last + 1) * OBJECTS);
  }

  scan(visit: (process: TrackedProcess, keep: () => TrackedProcess) => void): void {
    const cursor = new Row(this.rows, 0) as TrackedProcess;
    const keep = (): TrackedProcess => this.rows.objects[cursor.row * OBJECTS + PROCESS] as TrackedProcess;
    for (let row = 0; row < this.size; row++) {
      cursor.row = row;
      visit(cursor, keep);
    }
  }
}
