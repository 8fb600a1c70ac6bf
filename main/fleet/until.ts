import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 10;

/** Waits for a condition, and goes on without it after `limitMs`. */
export async function until(condition: () => boolean, limitMs = Infinity): Promise<void> {
  const deadline = performance.now() + limitMs;
  while (!condition() && performance.now() < deadline) await sleep(POLL_MS);
}
