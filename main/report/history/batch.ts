import type { RogueLife } from '../../../shared/contract/history';
import { SERIES_METRICS, type SeriesKind } from '../../../shared/series';
import type { Span } from './read-series';
import type { HistoryFile } from './store/history-file';
import { type JobSpell, saveJobs } from './store/jobs';
import { prune } from './store/limits';
import { saveLives } from './store/lives';
import { insertSamples, rollUp, type SampleRow } from './store/samples';
import type { SampleKind } from './store/schema';
import { FINEST_STEP_MS } from './store/tiers';

/** While the disk refuses writes, this much waits in memory and the rest becomes a gap. */
const MOST_WAITING = 200_000;

/** What has been measured and not yet written. */
export class Batch {
  private readonly rows = new Map<SampleKind, SampleRow[]>();
  private readonly lives = new Map<string, RogueLife>();
  private jobs: JobSpell[] = [];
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

  addJob(spell: JobSpell): void {
    if (this.jobs.length < MOST_WAITING) this.jobs.push(spell);
  }

  /** Empties it. As one text, it passes through the coordinator at almost no cost. */
  take(): string {
    const text = JSON.stringify({ rows: [...this.rows], lives: [...this.lives.values()], jobs: this.jobs });
    this.clear();
    return text;
  }

  addTaken(text: string): void {
    const { rows, lives, jobs } = JSON.parse(text) as {
      rows: [SampleKind, SampleRow[]][];
      lives: RogueLife[];
      jobs: JobSpell[];
    };
    for (const [kind, ofKind] of rows) for (const row of ofKind) this.addRow(kind, row);
    for (const life of lives) this.addLife(life);
    for (const spell of jobs) this.addJob(spell);
  }

  /** No sample for a time before `settledAt` is still to come. If it throws, the batch is kept. */
  writeTo(file: HistoryFile, now: number, settledAt: number): void {
    file.write((sql) => {
      for (const [kind, rows] of this.rows) insertSamples(sql, kind, rows);
      saveLives(sql, [...this.lives.values()]);
      saveJobs(sql, this.jobs);
      rollUp(sql, settledAt);
      prune(sql, now);
    });
    this.clear();
  }

  private clear(): void {
    this.rows.clear();
    this.lives.clear();
    this.jobs = [];
    this.rowCount = 0;
  }
}

/** For rows of the finest step that the file does not have yet. */
export function spansOfRows(kind: SeriesKind, rows: readonly SampleRow[], until = Infinity): Span[] {
  return rows.map(([at, subject, part, covered, ...values]) => ({
    subject,
    part,
    figures: Object.fromEntries(
      SERIES_METRICS[kind].map((metric, index) => [metric, values[index] as number | null]),
    ),
    from: at,
    to: Math.min(at + FINEST_STEP_MS, until),
    weight: covered / FINEST_STEP_MS,
  }));
}
