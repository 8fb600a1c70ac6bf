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

interface Sum {
  latest: Sample;
  covered: number;
  /** For each figure, its value times the time that it held, and that time. */
  totals: number[];
  weights: number[];
}

function rowOf(at: number, { latest, covered, totals, weights }: Sum): SampleRow {
  const means = SAMPLE_FIGURES[latest.kind].map((name, index) => {
    const weight = weights[index] ?? 0;
    const precision = name.endsWith('Bytes') ? 1 : 10_000;
    return weight === 0 ? null : Math.round(((totals[index] ?? 0) / weight) * precision) / precision;
  });
  return [at, latest.subject, latest.part, covered, ...means, ...(latest.labels ?? [])];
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
      .filter(({ latest }) => latest.kind === kind)
      .map((sum) => rowOf(this.openAt, sum));
  }

  flush(): void {
    for (const sum of this.sums.values()) this.emit(sum.latest.kind, rowOf(this.openAt, sum));
    this.sums.clear();
  }

  private add(sample: Sample, covered: number): void {
    const key = `${sample.kind}\0${sample.subject}\0${sample.part}`;
    let sum = this.sums.get(key);
    if (!sum) this.sums.set(key, (sum = { latest: sample, covered: 0, totals: [], weights: [] }));
    const { totals, weights } = sum;
    sum.latest = sample;
    sum.covered += covered;
    SAMPLE_FIGURES[sample.kind].forEach((name, index) => {
      const value = sample.figures[name] ?? null;
      totals[index] = (totals[index] ?? 0) + (value ?? 0) * covered;
      weights[index] = (weights[index] ?? 0) + (value === null ? 0 : covered);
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
