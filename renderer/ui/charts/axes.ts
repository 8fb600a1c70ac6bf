import {
  formatBytes,
  formatCount,
  formatDateTime,
  formatDecimal,
  formatPercent,
  formatTime,
} from '../../../shared/format';

export type ChartUnit = 'count' | 'cores' | 'percent' | 'bytes' | 'milliseconds';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const TIME_STEPS = [5000, 15_000, 30_000, MINUTE, 2 * MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE]
  .concat([1, 2, 3, 6, 12].map((hours) => hours * HOUR))
  .concat([1, 2, 7, 30].map((days) => days * DAY));

export const FORMATS: Record<ChartUnit, (value: number) => string> = {
  count: formatCount,
  cores: formatDecimal,
  percent: formatPercent,
  bytes: formatBytes,
  milliseconds: (value) => `${value < 1 ? Number(value.toPrecision(2)) : formatDecimal(value)} ms`,
};

/** Round values from 0 to at least `highest`; for bytes, round in binary units. */
export function valueTicks(highest: number, unit: ChartUnit): number[] {
  const top = Math.max(highest, unit === 'milliseconds' ? 0.01 : 1);
  const scale = unit === 'bytes' ? 1024 ** Math.floor(Math.log2(top) / 10) : 1;
  const rough = top / scale / 4;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const round = ([1, 2, 5].find((factor) => factor * magnitude >= rough) ?? 10) * magnitude * scale;
  const step = unit === 'count' || unit === 'bytes' ? Math.max(1, round) : round;
  return Array.from({ length: Math.ceil(top / step) + 1 }, (_, index) => index * step);
}

/** At most `most` round local times, or fewer with seconds, which are wider; and how to write them. */
export function timeTicks(
  from: number,
  to: number,
  most: number,
): { ticks: number[]; format: (at: number) => string } {
  const fits = (step: number): boolean => (to - from) / step <= (step < MINUTE ? most / 2 : most);
  const step = TIME_STEPS.find(fits) ?? 365 * DAY;
  const offset = new Date(to).getTimezoneOffset() * MINUTE;
  const first = Math.ceil((from - offset) / step) * step + offset;
  return {
    ticks: Array.from({ length: Math.floor((to - first) / step) + 1 }, (_, index) => first + index * step),
    format: (at) =>
      step >= DAY ? formatDateTime(at).slice(5, 10) : formatTime(at, { seconds: step < MINUTE }),
  };
}
