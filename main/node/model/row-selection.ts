import type { ProcessFigures } from '../../../shared/figures';
import {
  cellOf,
  JUDGEMENT,
  NUMBERS,
  OBJECTS,
  PROCESS,
  type ProcessColumns,
  Row,
  type Rows,
  type TrackedProcess,
} from './process-columns';
import type { Process, ProcessRows } from './snapshot';

/** A test that can pass over a column, without looking at each process. */
export type ColumnTest =
  /** Both bounds count. What was not measured fails. */
  | { figure: keyof ProcessFigures; low: number; high: number }
  /** The answer rests on that field alone. */
  | { field: 'judgement'; passes: (process: Process) => boolean };

/** Shared, as a search makes a selection for each node. */
let selected = new Int32Array(0);

/** Some of one node's processes. It is good only until the next one is made. */
export class RowSelection {
  private readonly cursor: TrackedProcess;
  private readonly rows: Rows;
  count: number;

  constructor({ rows, size: count }: ProcessColumns) {
    this.rows = rows;
    this.count = count;
    this.cursor = new Row(rows, 0) as TrackedProcess;
    if (selected.length < count) selected = new Int32Array(2 * count);
    for (let row = 0; row < count; row++) selected[row] = row;
  }

  keep(test: ColumnTest | ((process: Process) => boolean)): void {
    if (typeof test === 'function') this.keepEach(test);
    else if ('figure' in test) this.keepBetween(cellOf(test.figure), test.low, test.high);
    else this.keepAlike(JUDGEMENT, test.passes);
  }

  scan(visit: Parameters<ProcessRows['scan']>[0]): void {
    const { cursor, rows } = this;
    const keep = (): Process => rows.objects[cursor.row * OBJECTS + PROCESS] as Process;
    for (let index = 0; index < this.count; index++) {
      cursor.row = selected[index] as number;
      visit(cursor, keep);
    }
  }

  private keepEach(passes: (process: Process) => boolean): void {
    const [{ cursor, count }, list] = [this, selected];
    let kept = 0;
    for (let index = 0; index < count; index++) {
      cursor.row = list[index] as number;
      if (passes(cursor)) list[kept++] = cursor.row;
    }
    this.count = kept;
  }

  private keepBetween(cell: number, low: number, high: number): void {
    const [{ numbers }, { count }, list] = [this.rows, this, selected];
    let kept = 0;
    for (let index = 0; index < count; index++) {
      const row = list[index] as number;
      const value = numbers[row * NUMBERS + cell] as number;
      if (value >= low && value <= high) list[kept++] = row;
    }
    this.count = kept;
  }

  private keepAlike(cell: number, passes: (process: Process) => boolean): void {
    const [{ objects }, { cursor, count }, list] = [this.rows, this, selected];
    let [kept, answer] = [0, false];
    let last: unknown;
    for (let index = 0; index < count; index++) {
      const row = list[index] as number;
      const object = objects[row * OBJECTS + cell];
      if (object !== last) {
        cursor.row = row;
        answer = passes(cursor);
        last = object;
      }
      if (answer) list[kept++] = row;
    }
    this.count = kept;
  }
}
