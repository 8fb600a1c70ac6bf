import type { ProcessColumns } from './process-columns';
import type { Process } from './snapshot';

const STUCK_AFTER_SECONDS = 3;

/** Finds those that sleep uninterruptibly at one look and the next, and have not run in between. */
export class StuckProcesses {
  /** With the seconds for which each has been seen so. Null until the second look. */
  found: ReadonlyMap<Process, number> | null = null;
  private waiting = new Map<Process, { since: number; cpuSeconds: number }>();
  private firstLookAt: number | undefined;

  look(columns: ProcessColumns, uptime: number): void {
    const before = this.waiting;
    this.waiting = new Map();
    columns.scan(({ state, kernelThread }, keep) => {
      if (state !== 'D' || kernelThread) return;
      const process = keep();
      const { cpuSeconds } = process;
      const known = before.get(process);
      this.waiting.set(process, known?.cpuSeconds === cpuSeconds ? known : { since: uptime, cpuSeconds });
    });
    if (uptime - (this.firstLookAt ??= uptime) < STUCK_AFTER_SECONDS) return;
    const waits = [...this.waiting].map(([process, { since }]) => [process, uptime - since] as const);
    this.found = new Map(waits.filter(([, seconds]) => seconds >= STUCK_AFTER_SECONDS));
  }
}
