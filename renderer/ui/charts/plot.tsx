import { memo, type ReactElement, type ReactNode } from 'react';
import { Area, AreaChart, CartesianGrid, type DotItemDotProps, XAxis, YAxis } from 'recharts';
import { type ChartUnit, FORMATS, timeTicks, valueTicks } from './axes';
import { type ChartLine, type ChartPoint, lonePoints, thinned } from './lines';

/** Pixels around the area that holds the lines. */
export const PLOT_INSET = { left: 54, right: 14, top: 8, bottom: 22 };

export interface PlotProps {
  lines: readonly ChartLine[];
  unit: ChartUnit;
  from: number;
  to: number;
}

export function colorOf(line: ChartLine, index: number): string {
  return line.color ?? `var(--series-${line.look === 'limit' ? 8 : (index % 7) + 1})`;
}

function drawnPoints({ points }: ChartLine, from: number, to: number): readonly ChartPoint[] {
  return thinned(points.filter(({ at }) => at >= from && at <= to));
}

function dotsFor(
  points: readonly ChartPoint[],
  color: string,
): false | ((dot: DotItemDotProps) => ReactNode) {
  const lone = lonePoints(points);
  return (
    lone.size > 0 &&
    (({ cx, cy, index }) => lone.has(index) && <circle key={index} cx={cx} cy={cy} r={2.5} fill={color} />)
  );
}

export const Plot = memo(function Plot({ lines, unit, from, to }: PlotProps): ReactElement {
  const drawn = lines.map((line) => ({ line, data: drawnPoints(line, from, to) }));
  const highest = Math.max(0, ...drawn.flatMap(({ data }) => data.map(({ value }) => value ?? 0)));
  const values = valueTicks(highest, unit);
  const times = timeTicks(from, to, 6);
  const axis = {
    type: 'number',
    axisLine: false,
    tickLine: false,
    allowDataOverflow: true,
    stroke: 'var(--text-muted)',
    interval: 0,
    tickSize: 3,
  } as const;
  return (
    <AreaChart
      responsive
      className="chart-plot"
      accessibilityLayer={false}
      margin={{ top: PLOT_INSET.top, right: PLOT_INSET.right, bottom: 0, left: 0 }}
    >
      <CartesianGrid vertical={false} stroke="var(--border)" syncWithTicks />
      <XAxis
        {...axis}
        dataKey="at"
        domain={[from, to]}
        ticks={times.ticks}
        tickFormatter={times.format}
        height={PLOT_INSET.bottom}
        tickMargin={6}
      />
      <YAxis
        {...axis}
        domain={[0, values.at(-1) ?? 1]}
        ticks={values}
        tickFormatter={(value: number) => (value === 0 ? '0' : FORMATS[unit](value).replace(/\.0\b/, ''))}
        width={PLOT_INSET.left}
      />
      {drawn.map(({ line, data }, index) => (
        <Area
          key={index}
          data={data}
          dataKey="value"
          stroke={colorOf(line, index)}
          strokeWidth={line.look === 'limit' ? 1 : 1.5}
          strokeDasharray={line.look === 'limit' ? '4 3' : undefined}
          fill={line.look === 'area' ? colorOf(line, index) : 'none'}
          fillOpacity={0.1}
          dot={dotsFor(data, colorOf(line, index))}
          activeDot={false}
          isAnimationActive={false}
        />
      ))}
    </AreaChart>
  );
});
