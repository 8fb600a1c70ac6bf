import { SERIES_METRICS, type Metric, type SeriesKind, type SeriesSet } from '../../../shared/series';
import type { Sql } from './store/history-file';
import { oldestRecord } from './store/limits';
import { selectSamples } from './store/samples';
import { FINEST_STEP_MS, finestStepSince, floorTo, stretchesOver, TIERS } from './store/tiers';
import type { Sample } from './track';

export interface SeriesQuery {
  kind: SeriesKind;
  subject?: string;
  from: number;
  to: number;
}

/** Figures that held for the share `weight` of the time from `from` until `to`. */
export interface Span extends Pick<Sample, 'subject' | 'part' | 'figures'> {
  from: number;
  to: number;
  weight: number;
}

const MOST_STEPS = 300;

/** The least step that fits the period and lines up with the tiers, so that points hold still between polls. */
function stepFor(rangeMs: number): number {
  const least = rangeMs / MOST_STEPS;
  const unit = TIERS.findLast(({ step }) => step <= least)?.step ?? 1000;
  return unit === 1000 && least > 2000
    ? least > 5000
      ? FINEST_STEP_MS
      : 5000
    : Math.ceil(least / unit) * unit;
}

export function storedSpans(sql: Sql, { kind, subject, from, to }: SeriesQuery): Span[] {
  const fitting = TIERS.findLast(({ step }) => step <= stepFor(to - from))?.step ?? 0;
  const step = Math.max(fitting, finestStepSince(sql, from));
  const oldest = oldestRecord(sql) ?? to;
  return stretchesOver(sql, { step, from: Math.max(from, oldest), to }).flatMap((stretch) =>
    selectSamples(sql, kind, stretch, subject).map(({ at, subject, part, covered, ...figures }) => ({
      subject,
      part,
      figures,
      from: at,
      to: at + stretch.step,
      weight: covered / stretch.step,
    })),
  );
}

/** Lays spans on even steps. `recent` ones are finer than what is stored, and replace it where they reach. */
export function toSeriesSet(query: SeriesQuery, stored: Span[], recent: Span[]): SeriesSet {
  const metrics: readonly Metric[] = SERIES_METRICS[query.kind];
  const stepMs = stepFor(query.to - query.from);
  const from = floorTo(query.from, stepMs) + stepMs;
  const length = Math.ceil((query.to - from) / stepMs);
  const recentFrom = recent[0]?.from ?? Infinity;
  const sums = new Map<
    string,
    { subject: string; part: string; totals: Float64Array; weights: Float64Array }
  >();

  const lay = ({ subject, part, figures, weight, ...span }: Span, until: number): void => {
    const key = `${subject}\0${part}`;
    const cells = length * metrics.length;
    const sum = sums.get(key) ?? {
      subject,
      part,
      totals: new Float64Array(cells),
      weights: new Float64Array(cells),
    };
    sums.set(key, sum);
    const [start, end] = [(span.from - from) / stepMs, (Math.min(span.to, until) - from) / stepMs];
    for (let index = Math.max(0, Math.floor(start)); index < Math.min(length, end) && start < end; index++) {
      const share = weight * (Math.min(end, index + 1) - Math.max(start, index));
      metrics.forEach((metric, column) => {
        const [value, cell] = [figures[metric] ?? null, column * length + index];
        if (value === null) return;
        sum.totals[cell] = (sum.totals[cell] ?? 0) + value * share;
        sum.weights[cell] = (sum.weights[cell] ?? 0) + share;
      });
    }
  };
  for (const span of stored) lay(span, recentFrom);
  for (const span of recent) lay(span, Infinity);

  const series = [...sums.values()].map(({ subject, part, totals, weights }) => {
    const meansOf = (column: number): (number | null)[] =>
      Array.from({ length }, (_, index) => {
        const mean = (totals[column * length + index] ?? 0) / (weights[column * length + index] ?? 0);
        return Number.isNaN(mean) ? null : Math.round(mean * 10_000) / 10_000;
      });
    return {
      subject,
      part,
      values: Object.fromEntries(metrics.map((metric, column) => [metric, meansOf(column)])),
    };
  });
  series.sort((a, b) => a.subject.localeCompare(b.subject) || a.part.localeCompare(b.part));
  return { from, to: query.to, stepMs, series };
}
