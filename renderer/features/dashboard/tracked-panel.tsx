import type { ReactElement } from 'react';
import { Panel } from '../../ui/panel';
import { resourceCharts } from '../history/resource-charts';
import { SeriesChart } from '../history/series-chart';
import { useSeries } from '../history/use-series';
import { TrackButton } from './track-button';
import type { Tracked } from './tracking';

const CHARTS = resourceCharts('demand', 'allocated', 'used', 'min', 'fair', 'max');

export function TrackedPanel({ item }: { item: Tracked }): ReactElement {
  const series = useSeries(item.kind, item.subject);
  return (
    <Panel
      title={`${item.kind === 'job' ? 'Job' : 'Queue'} ${item.subject}`}
      hint="cores and memory"
      actions={<TrackButton small item={item} />}
    >
      <div className="pair">
        {CHARTS.map((spec) => (
          <SeriesChart key={spec.title} spec={spec} series={series} />
        ))}
      </div>
    </Panel>
  );
}
