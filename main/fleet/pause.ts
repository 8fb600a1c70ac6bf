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
