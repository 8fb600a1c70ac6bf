import { networkInterfaces } from 'node:os';
import type { Clock } from '../../base/clock';
import type { Connection } from '../../node/transport/transport';

const TICK_MS = 1000;
const CLOCK_JUMP_MS = 5000;
const SUSPENDED_MS = 20_000;
const NETWORK_EVERY_TICKS = 5;

/** Whether a link may have been cut. A node that has none is given as null. */
export type Affects = (link: Pick<Connection, 'localAddress'> | null) => boolean;

function addresses(): string[] {
  return Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address));
}

/**
 * Calls back after this machine slept, its clock jumped or it lost an address. Whether the monotonic clock runs
 * through a sleep depends on the system, so both a jump of the wall clock and a long tick count.
 */
export function detectWakes(clock: Clock, onWake: (cause: string, affects: Affects) => void): () => void {
  let [wall, monotonic, ticks, known] = [clock.now(), clock.monotonic(), 0, addresses()];
  const timer = setInterval(() => {
    const [wallStep, step] = [clock.now() - wall, clock.monotonic() - monotonic];
    wall += wallStep;
    monotonic += step;
    if (Math.abs(wallStep - step) > CLOCK_JUMP_MS || step > SUSPENDED_MS)
      onWake('this machine slept, or its clock jumped', () => true);
    if (++ticks % NETWORK_EVERY_TICKS !== 0) return;
    const present = addresses();
    // Containers come and go with addresses of their own. A link of unknown way shows its end by falling silent.
    const lost = new Set(known.filter((address) => !present.includes(address)));
    if (lost.size > 0)
      onWake("this machine's network changed", (link) =>
        lost.has(link?.localAddress?.replace(/%.*/, '') ?? ''),
      );
    known = present;
  }, TICK_MS);
  return () => clearInterval(timer);
}
