import { formatDuration } from '../../shared/format';

const HOUR = 3600;

/** The choices wherever something lasts for, or reaches back by, a while. Values are seconds. */
export const PERIODS = [
  { value: HOUR, label: '1 hour' },
  { value: 8 * HOUR, label: '8 hours' },
  { value: 24 * HOUR, label: '1 day' },
  { value: 7 * 24 * HOUR, label: '1 week' },
  { value: 30 * 24 * HOUR, label: '30 days' },
];
export const ONE_DAY = 24 * HOUR;

export function describePeriod(seconds: number): string {
  return PERIODS.find(({ value }) => value === seconds)?.label ?? formatDuration(seconds);
}
