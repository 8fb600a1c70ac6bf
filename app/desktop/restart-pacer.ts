const FIRST_MS = 250;
const LONGEST_MS = 15_000;
const HEALTHY_MS = 60_000;

/** Gives the wait before each restart: short after a lone crash, and doubling while crashes follow each other. */
export function restartPacer(): () => number {
  let waitMs = 0;
  let lastCrash = -Infinity;
  return () => {
    const now = performance.now();
    waitMs = now - lastCrash > HEALTHY_MS ? FIRST_MS : Math.min(LONGEST_MS, 2 * waitMs);
    lastCrash = now;
    return waitMs;
  };
}
