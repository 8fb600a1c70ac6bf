import { memo, type ReactElement } from 'react';
import type { SeriesSet } from '../../../shared/series';
import { type ChartLine, pointsOf } from '../../ui/charts/lines';
import { resourceCharts } from '../history/resource-charts';
import { ChartPanel, type ChartSpec, highestLines, metricLines } from '../history/series-chart';
import { useSeries } from '../history/use-series';

function usedOfAllocated(set: SeriesSet, label: string, unit: 'Cores' | 'Bytes', color: string): ChartLine {
  const allocated = pointsOf(set, `allocated${unit}`);
  const points = pointsOf(set, `used${unit}`).map(({ at, value }, index) => {
    const whole = allocated[index]?.value;
    return { at, value: value === null || !whole ? null : (100 * value) / whole };
  });
  return { label, points, color };
}

const ACTIVITY: ChartSpec = {
  title: 'Jobs and containers',
  unit: 'count',
  linesOf: metricLines({
    runningJobs: { label: 'Running', look: 'area', color: 'var(--series-1)' },
    pendingJobs: { label: 'Pending', color: 'var(--series-3)' },
    containers: { label: 'Containers', color: 'var(--series-2)' },
  }),
};
const RESOURCES = resourceCharts('allocated', 'used', 'available');
const USE_OF_ALLOCATIONS: ChartSpec = {
  title: 'Allocated against used',
  hint: 'share really used',
  unit: 'percent',
  linesOf: (set) => [
    usedOfAllocated(set, 'Cores', 'Cores', 'var(--series-2)'),
    usedOfAllocated(set, 'Memory', 'Bytes', 'var(--series-4)'),
  ],
};
const BY_QUEUE: ChartSpec[] = [
  { title: 'Allocated cores by queue', unit: 'cores', linesOf: highestLines('allocatedCores') },
  { title: 'Allocated memory by queue', unit: 'bytes', linesOf: highestLines('allocatedBytes') },
];

/** Without a scheduler there is nothing allocated, and only what the nodes measure is charted. */
export const ClusterCharts = memo(function ClusterCharts({
  scheduled,
}: {
  scheduled: boolean;
}): ReactElement {
  const cluster = useSeries('cluster');
  const queues = useSeries('queue');
  return (
    <div className="chart-grid">
      {[ACTIVITY, ...RESOURCES, ...(scheduled ? [USE_OF_ALLOCATIONS] : [])].map((spec) => (
        <ChartPanel key={spec.title} spec={spec} series={cluster} />
      ))}
      {scheduled && BY_QUEUE.map((spec) => <ChartPanel key={spec.title} spec={spec} series={queues} />)}
    </div>
  );
});
