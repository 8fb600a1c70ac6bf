import type { Caps, Limit, LimitPlan, Standing } from './contract/limits';
import { formatBytes, formatDuration, formatPercent } from './format';

export const LONGEST_LIMIT_SECONDS = 30 * 86_400;
export const LEAST_MEMORY_BYTES = 32 * 2 ** 20;
export const MOST_CPU_PERCENT = 1_000_000;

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

export function describePlan(plan: LimitPlan): string {
  return plan.obstacle ?? [describeCaps(plan), ...plan.notes].join('; ');
}

/** "2 of 4" */
export function describeStanding({ step, steps, shadow }: Standing): string {
  return `${step}${steps.length >= step ? ` of ${steps.length}` : ''}${shadow ? ', in shadow' : ''}`;
}
