import { type ReactElement, useMemo } from 'react';
import type { Metric, SeriesSet } from '../../../shared/series';
import type { Query } from '../../client/use-query';
import type { ChartUnit } from '../../ui/charts/axes';
import { type ChartLine, pointsOf } from '../../ui/charts/lines';
import { TimeChart } from '../../ui/charts/time-chart';
import { Panel } from '../../ui/panel';
import './history.css';

export interface ChartSpec {
  title: string;
  hint?: string;
  unit: ChartUnit;
  linesOf: (set: SeriesSet) => ChartLine[];
}

const MOST_LINES = 6;

function peakOf({ points }: ChartLine): number {
  return Math.max(...points.map(({ value }) => value ?? -Infinity));
}

/** A line for each of these metrics that the set has measured. */
export function metricLines(looks: Partial<Record<Metric, Omit<ChartLine, 'points'>>>): ChartSpec['linesOf'] {
  return (set) =>
    Object.entries(looks)
      .map(([metric, look]) => ({ ...look, points: pointsOf(set, metric as Metric) }))
      .filter((line) => peakOf(line) >= 0);
}

/** One metric of the series in which it is highest. They keep their order, and so their colours. */
export function highestLines(metric: Metric): ChartSpec['linesOf'] {
  return (set) => {
    const lines = set.series.map((series) => ({
      label: series.part || series.subject,
      points: pointsOf(set, metric, series),
    }));
    const highest = lines.toSorted((a, b) => peakOf(b) - peakOf(a)).slice(0, MOST_LINES);
    return lines.filter((line) => highest.includes(line) && peakOf(line) >= 0);
  };
}

interface SeriesChartProps {
  spec: ChartSpec;
  series: Query<SeriesSet>;
  height?: number;
}

export function SeriesChart({ spec, series: { data, error }, height = 124 }: SeriesChartProps): ReactElement {
  const lines = useMemo(() => (data ? spec.linesOf(data) : []), [spec, data]);
  return (
    <TimeChart
      label={spec.title}
      unit={spec.unit}
      lines={lines}
      from={data?.from ?? 0}
      to={data?.to ?? 0}
      height={height}
      empty={error ?? (data ? undefined : 'Loading…')}
    />
  );
}

export function ChartPanel(props: SeriesChartProps): ReactElement {
  return (
    <Panel title={props.spec.title} hint={props.spec.hint}>
      <SeriesChart {...props} />
    </Panel>
  );
}

export function ChartPair({
  charts,
  ...rest
}: Omit<SeriesChartProps, 'spec'> & { charts: readonly ChartSpec[] }): ReactElement {
  return (
    <div className="pair">
      {charts.map((spec) => (
        <ChartPanel key={spec.title} spec={spec} {...rest} />
      ))}
    </div>
  );
}
