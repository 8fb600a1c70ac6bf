import type { SeriesKind, SeriesSet } from '../../../shared/series';
import { type Query, useQuery } from '../../client/use-query';
import { useTime } from '../../state/time';

const MINUTE_MS = 60_000;

/** A moment that has only just passed is still being written, so the past is asked for again too. */
export const PAST_REFRESH_MS = 3000;

/** No faster than the chart's own steps can change. */
function refreshMsFor(rangeMs: number): number {
  if (rangeMs <= 5 * MINUTE_MS) return 1000;
  return rangeMs <= 15 * MINUTE_MS ? 2500 : 10_000;
}

/** The chosen range of a series. It ends at the time cursor, unless the screen is `alwaysLive`. */
export function useSeries(kind: SeriesKind, subject?: string, { alwaysLive = false } = {}): Query<SeriesSet> {
  const rangeMs = useTime((time) => time.rangeMs);
  const until = useTime((time) => (alwaysLive ? null : time.cursor));
  return useQuery(
    'history.series',
    { kind, subject, rangeMs, until },
    { intervalMs: until === null && refreshMsFor(rangeMs) },
  );
}
