import type { ReactElement } from 'react';
import { useQuery } from '../../../client/use-query';
import { useTime } from '../../../state/time';
import { TimeChart } from '../../../ui/charts/time-chart';
import { Panel } from '../../../ui/panel';
import { useNow } from '../../../ui/use-now';
import { useWideWindow } from '../../../ui/window-size';
import { busiest, type Container, containerLines, SOURCE_NAMES } from './container-lines';

const SHORTEST_RANGE_MS = 60_000;
/** This many missed samples in a row break the line. */
const GAP_SAMPLES = 3;

const CHARTS = [
  { figure: 'cpu', title: 'CPU by container', unit: 'percent' },
  { figure: 'memory', title: 'Memory by container', unit: 'bytes' },
] as const;

interface ContainerChartsProps {
  host: string;
  containers: readonly Container[];
  /** The engine's clock at the last sample, which for an attached service is not this machine's. */
  sampledAt: number | null;
}

export function ContainerCharts({ host, containers, sampledAt }: ContainerChartsProps): ReactElement[] {
  const rangeMs = useTime((time) => time.rangeMs);
  const history = useQuery(
    'history.series',
    { kind: 'container', subject: host, rangeMs },
    { intervalMs: 5000 },
  ).data;
  const intervalMs = useQuery('fleet.summary', {}).data?.intervalMs ?? Infinity;
  const to = Math.max(useNow(2000), sampledAt ?? 0);
  const height = useWideWindow() ? 150 : 92;
  const shown = busiest(containers);

  return CHARTS.map(({ figure, title, unit }) => {
    const lines = containerLines(shown, figure, history, GAP_SAMPLES * intervalMs);
    const first = Math.min(
      to - SHORTEST_RANGE_MS,
      ...lines.map(({ points }) => points.find(({ value }) => value !== null)?.at ?? to),
    );
    const sources = [...new Set(shown.map((container) => SOURCE_NAMES[container.sources[figure]]))].join(
      ' and ',
    );
    const share = shown.length < containers.length ? `${shown.length} of ${containers.length}, ` : '';
    return (
      <Panel key={figure} title={title} hint={sources && `${share}from ${sources}`}>
        <TimeChart
          label={title}
          lines={lines}
          unit={unit}
          from={Math.max(to - rangeMs, first)}
          to={to}
          height={height}
          empty={
            containers.length === 0 ? 'No job, container or service runs here' : 'Waiting for the next sample'
          }
        />
      </Panel>
    );
  });
}
