import type { Judgement } from '../../../shared/verdict';
import { isTracked, type TrackedProcess } from '../../node/model/process-columns';
import type { Process } from '../../node/model/snapshot';

/** The verdicts that are kept in a node's process table, as a map. A real one would be a tenth of the memory. */
export class StandingJudgements implements ReadonlyMap<Process, Judgement> {
  constructor(private readonly processes: ReadonlyMap<number, TrackedProcess>) {}

  get size(): number {
    return this.copy().size;
  }

  get(process: Process): Judgement | undefined {
    return (isTracked(process) && process.judgement) || undefined;
  }

  has(process: Process): boolean {
    return this.get(process) !== undefined;
  }

  forEach(visit: (judgement: Judgement, process: Process, map: this) => void): void {
    for (const process of this.processes.values())
      if (process.judgement) visit(process.judgement, process, this);
  }

  entries(): MapIterator<[Process, Judgement]> {
    return this.copy().entries();
  }

  keys(): MapIterator<Process> {
    return this.copy().keys();
  }

  values(): MapIterator<Judgement> {
    return this.copy().values();
  }

  [Symbol.iterator](): MapIterator<[Process, Judgement]> {
    return this.entries();
  }

  private copy(): Map<Process, Judgement> {
    const copy = new Map<Process, Judgement>();
    this.forEach((judgement, process) => copy.set(process, judgement));
    return copy;
  }
}
