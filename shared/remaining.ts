import type { ReapResult } from './contract/reap';
import { plural } from './format';

/** The audit log keeps this detail, so a request that is repeated or looked up gives the same count. */
export const UNPROVEN =
  'it is a recent orphan of the same owner, but nothing proves that it descends from a rogue';

export function countRemaining(results: readonly ReapResult[]): number {
  return results.filter(({ detail }) => detail === UNPROVEN).length;
}

export function describeRemaining(count: number): string {
  const what = plural(
    count,
    'recent orphan of the same owner remains',
    'recent orphans of the same owner remain',
  );
  return `${what}; reap again once old enough to be judged`;
}
