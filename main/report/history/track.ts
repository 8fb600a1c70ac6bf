import type { SampleRow } from './store/samples';
import { SAMPLE_FIGURES, type SampleKind } from './store/schema';
import { FINEST_STEP_MS, floorTo } from './store/tiers';

export interface Sample {
  kind: SampleKind;
  subject: string;
  part: string;
  /** One that is null or absent was not measured. */
  figures: Partial<Record<string, number | null>>;
  labels?: string[];
}

interface Sum extends Omit<Sample, 'figures'> {
  covered: number;
  /** For each figure, its value times the time that it held, and then that time. */
  totals: number[];
}

function rowOf(at: number, { kind, subject, part, labels = [], covered, totals }: Sum): SampleRow {
  const means = SAMPLE_FIGURES[kind].map((name, index) => {
    const weight = totals[2 * index + 1] ?? 0;
    const precision = name.endsWith('Bytes') ? 1 : 10_000;
    return weight === 0 ? null : Math.round(((totals[2 * index] ?? 0) / weight) * precision) / precision;
  });
  return [at, subject, part, covered, ...means, ...labels];
}

/** Averages one source's samples over the finest step, and hands on each step once it is over. */
export class Track {
  private readonly sums = new Map<string, Sum>();
  private openAt = 0;

  constructor(private readonly emit: (kind: SampleKind, row: SampleRow) => void) {}

  /** The samples held from `from` until `to`, in whole wall-clock milliseconds. */
  cover(from: number, to: number, samples: readonly Sample[]): void {
    for (let at = floorTo(from, FINEST_STEP_MS); at < to; at += FINEST_STEP_MS) {
      if (at !== this.openAt) this.flush();
      this.openAt = at;
      const covered = Math.min(to, at + FINEST_STEP_MS) - Math.max(from, at);
      if (covered > 0) for (const sample of samples) this.add(sample, covered);
    }
    if (to >= this.openAt + FINEST_STEP_MS) this.flush();
  }

  /** The step under way, so far. */
  openRows(kind: SampleKind): SampleRow[] {
    return [...this.sums.values()]
      .filter((sum) => sum.kind === kind && sum.covered > 0)
      .map((sum) => rowOf(this.openAt, sum));
  }

  /** A series that goes on keeps its sum, so that a step leaves no garbage that has grown old. */
  flush(): void {
    const isUsed = [...this.sums.values()].some(({ covered }) => covered > 0);
    for (const [key, sum] of isUsed ? this.sums : []) {
      if (sum.covered === 0) this.sums.delete(key);
      else this.emit(sum.kind, rowOf(this.openAt, sum));
      sum.covered = 0;
      sum.totals.fill(0);
    }
  }

  private add({ kind, subject, part, labels, figures }: Sample, covered: number): void {
    const names = SAMPLE_FIGURES[kind];
    const key = `${kind}\0${subject}\0${part}`;
    let sum = this.sums.get(key);
    if (!sum) {
      const totals = Array.from({ length: 2 * names.length }, () => 0);
      this.sums.set(key, (sum = { kind, subject, part, labels, covered: 0, totals }));
    }
    const { totals } = sum;
    sum.labels = labels;
    sum.covered += covered;
    names.forEach((name, index) => {
      const value = figures[name] ?? null;
      if (value === null) return;
      totals[2 * index] = (totals[2 * index] ?? 0) + value * covered;
      totals[2 * index + 1] = (totals[2 * index + 1] ?? 0) + covered;
    });
  }
}

/** A longer silence, or a clock that jumps, leaves a gap. */
export function longestSpanMs(intervalMs: number): number {
  return Math.max(60_000, 3 * intervalMs);
}

export function startOfSpan(last: number | null, now: number, intervalMs: number): number {
  return last !== null && last <= now && now - last <= longestSpanMs(intervalMs) ? last : now;
}
