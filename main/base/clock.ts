export interface Clock {
  /** Wall-clock milliseconds, for display and reservations. It can jump. */
  now(): number;
  /** Milliseconds that never jump. Evidence is ordered by these alone. */
  monotonic(): number;
}

export const systemClock: Clock = { now: () => Date.now(), monotonic: () => performance.now() };
