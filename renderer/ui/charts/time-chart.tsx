import { type PointerEvent, type ReactElement, useEffect } from 'react';
import { create } from 'zustand';
import { formatDateTime, formatTime, NOT_MEASURED, printable } from '../../../shared/format';
import { useKnown } from '../known';
import { type ChartUnit, FORMATS } from './axes';
import { type ChartLine, latestPoint, valueAt } from './lines';
import { colorOf, PLOT_INSET } from './plot';
import { PlotInTurn } from './plot-in-turn';
import './time-chart.css';

interface TimeChartProps {
  /** Names the figure for screen readers. */
  label: string;
  lines: readonly ChartLine[];
  unit: ChartUnit;
  /** Wall-clock milliseconds. */
  from: number;
  to: number;
  /** Of the plot, in pixels. */
  height?: number;
  /** Said in place of the lines while none has a value. */
  empty?: string;
}

/** A value counts as current for this long, or for a few steps of a long range. */
const CURRENT_MS = 30_000;

/** The moment under the pointer, shared by every chart. */
const useCrosshair = create<{ at: number | null }>(() => ({ at: null }));

function hideCrosshair(): void {
  useCrosshair.setState({ at: null });
}

/** The legend doubles as the read-out: the values under the crosshair, else the latest, with its time if that is past. */
function Readout({ lines, unit, from, to }: TimeChartProps): ReactElement {
  const at = useCrosshair(({ at: pointed }) =>
    pointed !== null && pointed >= from && pointed <= to ? pointed : null,
  );
  const isOld = useKnown().known === 'old';
  const reachMs = Math.max(CURRENT_MS, (to - from) / 100);
  return (
    <>
      <ul className="chart-legend small">
        {lines.map((line, index) => {
          const latest = at === null ? latestPoint(line.points, to - reachMs) : undefined;
          const value = at === null ? (latest?.value ?? null) : valueAt(line.points, at, reachMs);
          const isPast = latest !== undefined && (isOld || latest.at < to - CURRENT_MS);
          return (
            <li key={index} data-line={line.label} data-value={value ?? undefined}>
              <i data-look={line.look} style={{ color: colorOf(line, index) }} />
              <span className="muted truncate">{printable(line.label)}</span>
              <b>{value === null ? NOT_MEASURED : FORMATS[unit](value)}</b>
              {isPast && <time className="muted">at {formatTime(latest.at)}</time>}
            </li>
          );
        })}
      </ul>
      {at !== null && (
        <div className="chart-overlay" style={PLOT_INSET}>
          <div
            className="chart-crosshair"
            data-late={at > (from + to) / 2}
            style={{ left: `${(100 * (at - from)) / (to - from)}%` }}
          >
            <time>
              {to - from > 86_400_000 ? formatDateTime(at).slice(5, 16) : formatTime(at, { seconds: true })}
            </time>
          </div>
        </div>
      )}
    </>
  );
}

export function TimeChart(props: TimeChartProps): ReactElement {
  const { label, lines, unit, from, to, height = 140, empty = 'Nothing was measured in this period' } = props;
  const { known } = useKnown();
  useEffect(() => hideCrosshair, []);
  function point({ clientX, currentTarget }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    useCrosshair.setState({ at: from + ((clientX - left) / width) * (to - from) });
  }
  const measured = lines.some(({ points }) => points.some(({ value }) => value !== null));
  return (
    <figure
      className="chart"
      aria-label={label}
      data-known={known}
      style={{ gridTemplateRows: `${height}px minmax(21px, auto)` }}
    >
      {measured ? (
        <>
          <PlotInTurn lines={lines} unit={unit} from={from} to={to} />
          <Readout {...props} />
          <div
            className="chart-overlay chart-target"
            style={PLOT_INSET}
            onPointerMove={point}
            onPointerLeave={hideCrosshair}
          />
        </>
      ) : (
        <p className="chart-empty muted small">{empty}</p>
      )}
    </figure>
  );
}
