import type { FigureSource } from '../../../../shared/container';
import type { ContainerPoint, NodeDetail } from '../../../../shared/contract/fleet';
import type { SeriesSet } from '../../../../shared/series';
import { type ChartLine, pointsOf, withGaps } from '../../../ui/charts/lines';

export type Container = NodeDetail['containers'][number];
type Figure = 'cpu' | 'memory';

export const SOURCE_NAMES: Record<FigureSource, string> = {
  'cgroup-v2': 'cgroup v2',
  'cgroup-v1': 'cgroup v1',
  proc: '/proc',
};

const MOST_LINES = 4;

const FIGURES = {
  cpu: { live: 'cpuPercent', recorded: 'usedCores', scale: 100, limit: 'cpuLimitCores' },
  memory: { live: 'memoryBytes', recorded: 'usedBytes', scale: 1, limit: 'memoryLimitBytes' },
} as const;

function peakCpu(points: readonly ContainerPoint[]): number {
  return points.reduce((peak, { cpuPercent }) => Math.max(peak, cpuPercent ?? 0), 0);
}

/** Chosen by their peak and then ordered by name, so that lines do not trade colours from frame to frame. */
export function busiest(containers: readonly Container[]): Container[] {
  return containers
    .toSorted((a, b) => peakCpu(b.recent) - peakCpu(a.recent) || (b.memoryBytes ?? 0) - (a.memoryBytes ?? 0))
    .slice(0, MOST_LINES)
    .toSorted((a, b) => a.name.localeCompare(b.name));
}

/** Each container's live points, after what history recorded before them. A lone container gets its limit too. */
export function containerLines(
  containers: readonly Container[],
  figure: Figure,
  history: SeriesSet | undefined,
  gapMs: number,
): ChartLine[] {
  const { live, recorded, scale, limit } = FIGURES[figure];
  const lines = containers.map(({ id, name, recent }): ChartLine => {
    const series = history?.series.find(({ part }) => part === id);
    const before = history && series ? pointsOf(history, recorded, series) : [];
    const older = before
      .filter(({ at }) => at < (recent[0]?.at ?? Infinity))
      .map(({ at, value }) => ({ at, value: value === null ? null : value * scale }));
    return {
      label: name,
      points: [
        ...older,
        ...withGaps(
          recent.map((point) => ({ at: point.at, value: point[live] })),
          gapMs,
        ),
      ],
    };
  });
  const ceiling = containers.length === 1 ? (containers[0]?.[limit] ?? null) : null;
  if (ceiling === null) return lines;
  return [
    ...lines,
    {
      label: 'Limit',
      look: 'limit',
      // Only where the container was, or the time axis would reach back to before it began.
      points: (lines[0]?.points ?? []).map(({ at, value }) => ({
        at,
        value: value === null ? null : ceiling * scale,
      })),
    },
  ];
}
