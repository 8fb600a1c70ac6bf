import type { Caps, Limit } from './contract/limits';
import { formatBytes, formatDuration, formatPercent } from './format';

/** "50% CPU and 4.0 GiB of memory" */
export function describeCaps({ cpuPercent, memoryBytes }: Caps): string {
  const parts = [
    ...(cpuPercent === null ? [] : [`${formatPercent(cpuPercent)} CPU`]),
    ...(memoryBytes === null ? [] : [`${formatBytes(memoryBytes)} of memory`]),
  ];
  return parts.join(' and ') || 'no cap';
}

export function describeTimeLeft({ until }: Limit, now: number): string {
  return until > now ? formatDuration(Math.ceil((until - now) / 1000)) : 'none';
}

export function firstToEnd(a: Limit, b: Limit): number {
  return a.until - b.until || a.host.localeCompare(b.host);
}
