import type { Metric } from '../../../shared/series';
import type { ChartLine } from '../../ui/charts/lines';
import { type ChartSpec, metricLines } from './series-chart';

/** A figure has the same colour and stroke on every screen. */
const LOOKS = {
  total: { label: 'Total', look: 'limit' },
  allocated: { label: 'Allocated', color: 'var(--series-1)' },
  available: { label: 'Available', color: 'var(--series-3)' },
  demand: { label: 'Demand', color: 'var(--series-3)' },
  used: { label: 'Used', color: 'var(--series-2)', look: 'area' },
  rogue: { label: 'Rogues', color: 'var(--danger)', look: 'area' },
  min: { label: 'Minimum', color: 'var(--series-6)', look: 'limit' },
  fair: { label: 'Fair share', color: 'var(--series-4)', look: 'limit' },
  max: { label: 'Maximum', look: 'limit' },
} satisfies Record<string, Omit<ChartLine, 'points'>>;

/** A chart of cores and one of memory, with these lines in each. */
export function resourceCharts(...figures: (keyof typeof LOOKS)[]): [cores: ChartSpec, memory: ChartSpec] {
  const linesIn = (unit: 'Cores' | 'Bytes'): ChartSpec['linesOf'] =>
    metricLines(
      Object.fromEntries(figures.map((figure) => [`${figure}${unit}` satisfies Metric, LOOKS[figure]])),
    );
  return [
    { title: 'Cores', unit: 'cores', linesOf: linesIn('Cores') },
    { title: 'Memory', unit: 'bytes', linesOf: linesIn('Bytes') },
  ];
}
