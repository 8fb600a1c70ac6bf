import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 10;

/** Waits for a condition, and goes on without it after `limitMs`. */
export async function until(condition: () => boolean, limitMs = Infinity): Promise<void> {
  const deadline = performance.now() + limitMs;
  while (!condition() && performance.now() < deadline) await sleep(POLL_MS);
}

/** Conditions that are looked at when their owner says so; polling them would cost a timer for every node. */
export class Waits {
  private readonly waiting = new Set<() => void>();

  /** Goes on without the condition after `limitMs`. */
  until(condition: () => boolean, limitMs?: number): Promise<void> {
    return new Promise((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        this.waiting.delete(look);
        resolve();
      };
      const look = (): void => {
        if (condition()) end();
      };
      const timer = limitMs === undefined ? undefined : setTimeout(end, limitMs);
      this.waiting.add(look);
      look();
    });
  }

  check(): void {
    for (const look of this.waiting) look();
  }
}

/** A wait that others can cut short. A wake that comes while nobody waits cuts the next wait short. */
export class Pause {
  private woken = false;
  private end: (() => void) | null = null;

  for(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.wake(), milliseconds);
      this.end = () => {
        clearTimeout(timer);
        this.end = null;
        this.woken = false;
        resolve();
      };
      if (this.woken) this.end();
    });
  }

  wake(): void {
    this.woken = true;
    this.end?.();
  }
}

const TURN_MS = 10;

/** For a pass over a large fleet, during which frames and replies must go on. */
export async function mapInTurns<Item, Value>(
  items: readonly Item[],
  work: (item: Item) => Value,
): Promise<Value[]> {
  const values: Value[] = [];
  let turnEnds = performance.now() + TURN_MS;
  for (const item of items) {
    values.push(work(item));
    if (performance.now() < turnEnds) continue;
    await nextTurn();
    turnEnds = performance.now() + TURN_MS;
  }
  return values;
}
