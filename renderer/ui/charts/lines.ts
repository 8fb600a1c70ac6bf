import type { Metric, Series, SeriesSet } from '../../../shared/series';

export interface ChartPoint {
  /** Wall-clock milliseconds. */
  at: number;
  /** Null breaks the line. */
  value: number | null;
}

export interface ChartLine {
  label: string;
  /** Oldest first. */
  points: readonly ChartPoint[];
  /** A `limit` is dashed. By default a plain line. */
  look?: 'area' | 'limit';
  /** A CSS colour; by default the next of the series colours. */
  color?: string;
}

const MOST_POINTS = 300;

/** One metric of a recorded series; by default of the set's first series. */
export function pointsOf(
  set: SeriesSet,
  metric: Metric,
  series: Series | undefined = set.series[0],
): ChartPoint[] {
  return (series?.values[metric] ?? []).map((value, index) => ({ at: set.from + index * set.stepMs, value }));
}

/** Breaks the line wherever two points lie further apart than `gapMs`. */
export function withGaps(points: readonly ChartPoint[], gapMs: number): ChartPoint[] {
  return points.flatMap((point, index) => {
    const before = points[index - 1];
    return before && point.at - before.at > gapMs ? [{ at: before.at + 1, value: null }, point] : [point];
  });
}

/** Averages runs of points until few enough remain to draw. A run that holds a gap is a gap. */
export function thinned(points: readonly ChartPoint[]): readonly ChartPoint[] {
  const size = Math.ceil(points.length / MOST_POINTS);
  if (size <= 1) return points;
  return points.flatMap(({ at }, index) => {
    if (index % size !== 0) return [];
    const run = points.slice(index, index + size);
    const sum = run.reduce((total, { value }) => total + (value ?? NaN), 0);
    return [{ at, value: Number.isNaN(sum) ? null : sum / run.length }];
  });
}

/** The value on show at a moment, or null if the line has none within `reachMs` before it. */
export function valueAt(points: readonly ChartPoint[], at: number, reachMs: number): number | null {
  const point = points.findLast((candidate) => candidate.at <= at);
  return point && at - point.at <= reachMs ? point.value : null;
}

/** The last that was measured, unless that is older than `since`. */
export function latestPoint(points: readonly ChartPoint[], since: number): ChartPoint | undefined {
  return points.findLast(({ at, value }) => value !== null && at >= since);
}

export function latestValue(points: readonly ChartPoint[], since: number): number | null {
  return latestPoint(points, since)?.value ?? null;
}

/** The places of the points that no line reaches, which are drawn as dots. */
export function lonePoints(points: readonly ChartPoint[]): Set<number> {
  const isMeasured = (index: number): boolean => (points[index]?.value ?? null) !== null;
  return new Set(
    [...points.keys()].filter(
      (index) => isMeasured(index) && !isMeasured(index - 1) && !isMeasured(index + 1),
    ),
  );
}
