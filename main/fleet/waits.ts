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
