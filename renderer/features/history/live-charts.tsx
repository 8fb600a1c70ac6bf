import type { ReactElement } from 'react';
import type { SeriesKind } from '../../../shared/series';
import { ChartPanel, type ChartSpec } from './series-chart';
import { useSeries } from './use-series';

interface LiveChartsProps {
  kind: SeriesKind;
  subject: string;
  charts: readonly ChartSpec[];
}

/** Side by side, for a screen that does not follow the time cursor. */
export function LiveCharts({ kind, subject, charts }: LiveChartsProps): ReactElement {
  const series = useSeries(kind, subject, { alwaysLive: true });
  return (
    <div className="pair">
      {charts.map((spec) => (
        <ChartPanel key={spec.title} spec={spec} series={series} />
      ))}
    </div>
  );
}
