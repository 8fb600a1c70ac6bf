/** `firstMs` after the first failure, then twice as long each time, up to `longestMs`. */
export function doublingDelay(earlierFailures: number, firstMs: number, longestMs: number): number {
  return Math.min(firstMs * 2 ** earlierFailures, longestMs);
}
