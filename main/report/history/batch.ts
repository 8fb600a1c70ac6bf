import type { RogueLife } from '../../../shared/contract/history';
import type { HistoryFile } from './store/history-file';
import { prune } from './store/limits';
import { saveLives } from './store/lives';
import { insertSamples, rollUp, type SampleRow } from './store/samples';
import type { SampleKind } from './store/schema';

/** While the disk refuses writes, this much waits in memory and the rest becomes a gap. */
const MOST_WAITING = 200_000;

/** What has been measured and not yet written. */
export class Batch {
  private readonly rows = new Map<SampleKind, SampleRow[]>();
  private readonly lives = new Map<string, RogueLife>();
  private rowCount = 0;

  addRow(kind: SampleKind, row: SampleRow): void {
    if (this.rowCount >= MOST_WAITING) return;
    this.rowCount++;
    if (!this.rows.get(kind)?.push(row)) this.rows.set(kind, [row]);
  }

  rowsOf(kind: SampleKind, subject: string): SampleRow[] {
    return this.rows.get(kind)?.filter((row) => row[1] === subject) ?? [];
  }

  addLife(life: RogueLife): void {
    if (this.lives.size < MOST_WAITING) this.lives.set(life.id, life);
  }

  /** No sample for a time before `settledAt` is still to come. If it throws, the batch is kept. */
  writeTo(file: HistoryFile, now: number, settledAt: number): void {
    file.write((sql) => {
      for (const [kind, rows] of this.rows) insertSamples(sql, kind, rows);
      saveLives(sql, [...this.lives.values()]);
      rollUp(sql, settledAt);
      prune(sql, now);
    });
    this.rows.clear();
    this.lives.clear();
    this.rowCount = 0;
  }
}
