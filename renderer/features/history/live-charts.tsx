import type { ReactElement } from 'react';
import type { SeriesKind } from '../../../shared/series';
import { ChartPair, type ChartSpec } from './series-chart';
import { useSeries } from './use-series';

interface LiveChartsProps {
  kind: SeriesKind;
  subject: string;
  charts: readonly ChartSpec[];
}

/** Side by side, for a screen that does not follow the time cursor. */
export function LiveCharts({ kind, subject, charts }: LiveChartsProps): ReactElement {
  return <ChartPair charts={charts} series={useSeries(kind, subject, { alwaysLive: true })} />;
}
