export interface Clock {
  /** Wall-clock milliseconds, for display and reservations. It can jump. */
  now(): number;
  /** Milliseconds that never jump. Evidence is ordered by these alone. */
  monotonic(): number;
}

export const systemClock: Clock = { now: () => Date.now(), monotonic: () => performance.now() };

/** Where this thread's monotonic clock starts, on the one that all threads share. */
export function monotonicOrigin(): number {
  return Number(process.hrtime.bigint()) / 1e6 - performance.now();
}

/** For a worker thread, whose times must compare with those of the thread that started it. */
export function clockFrom(origin: number): Clock {
  const offset = monotonicOrigin() - origin;
  return { now: () => Date.now(), monotonic: () => performance.now() + offset };
}
