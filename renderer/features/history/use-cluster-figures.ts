import type { Metric } from '../../../shared/series';
import { useQuery } from '../../client/use-query';
import { useTime } from '../../state/time';
import { latestValue, pointsOf } from '../../ui/charts/lines';

const MOMENT_MS = 30_000;

/** Reads the cluster's figures as they are, or as they were at the time cursor. */
export function useClusterFigures(): (metric: Metric<'cluster'>) => number | null {
  const until = useTime((time) => time.cursor);
  const live = useQuery('dashboard.figures', {}, { enabled: until === null }).data;
  const past = useQuery(
    'history.series',
    { kind: 'cluster', rangeMs: MOMENT_MS, until },
    { enabled: until !== null, intervalMs: false },
  ).data;
  return (metric) => {
    if (until === null) return live?.[metric] ?? null;
    return past ? latestValue(pointsOf(past, metric), past.from) : null;
  };
}
