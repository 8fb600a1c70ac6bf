import type { Sql } from './history-file';

const HOUR_MS = 3_600_000;

export const FINEST_STEP_MS = 10_000;

/** Finest first. Each tier is rolled up from the one before it; the last is kept for the whole retention. */
export const TIERS = [
  { step: FINEST_STEP_MS, keptMs: HOUR_MS },
  { step: 60_000, keptMs: 24 * HOUR_MS },
  { step: 600_000, keptMs: Infinity },
] as const;

/** The samples of one tier that begin at or after `from`, and before `to`. */
export interface Stretch {
  step: number;
  from: number;
  to: number;
}

export function floorTo(at: number, step: number): number {
  return Math.floor(at / step) * step;
}

/** The cluster's own samples are written whenever any are, so they tell how far each tier reaches. */
export function oldestIn(sql: Sql, step: number): number | null {
  const [row] = sql.all<{ at: number | null }>(
    'SELECT min(at) AS at FROM cluster_samples WHERE step = ?',
    step,
  );
  return row?.at ?? null;
}

/** Where a tier ends. What a clock that was set ahead left in the future does not count. */
export function rolledUntil(sql: Sql, step: number, now: number): number {
  const [row] = sql.all<{ at: number | null }>(
    'SELECT max(at) AS at FROM cluster_samples WHERE step = ? AND at <= ?',
    step,
    now,
  );
  return row?.at ? row.at + step : 0;
}

/** The finest step at which the time from `from` on is still held. */
export function finestStepSince(sql: Sql, from: number): number {
  const tiers = TIERS.map(({ step }) => ({ step, oldest: oldestIn(sql, step) ?? Infinity }));
  const reaching = tiers.find(({ oldest }, index) =>
    tiers.slice(index + 1).every((coarser) => oldest <= from || oldest < coarser.oldest + coarser.step),
  );
  return reaching?.step ?? FINEST_STEP_MS;
}

/** Covers a period once: with the tier of `step` as far as it is rolled up, and with finer ones after that. */
export function stretchesOver(sql: Sql, period: Stretch): Stretch[] {
  const stretches: Stretch[] = [];
  let reached = -Infinity;
  for (const { step } of TIERS.filter((tier) => tier.step <= period.step).toReversed()) {
    const end = step === FINEST_STEP_MS ? Infinity : rolledUntil(sql, step, period.to);
    const stretch = {
      step,
      from: Math.max(reached, floorTo(period.from, step)),
      to: Math.min(end, period.to),
    };
    if (stretch.from < stretch.to) stretches.push(stretch);
    reached = Math.max(reached, end);
  }
  return stretches;
}
