/** A longer time without a look says nothing of what went on. */
const LONGEST_GAP_MS = 120_000;

/** How long each match has held, in every look without a break. Times are monotonic. */
export class MatchTimes {
  private earlier = new Map<string, number>();
  private present = new Map<string, number>();
  private lookedAt = -Infinity;

  startLook(now: number): void {
    this.earlier = now - this.lookedAt > LONGEST_GAP_MS ? new Map<string, number>() : this.present;
    this.present = new Map();
    this.lookedAt = now;
  }

  /** Notes that it holds in this look. */
  heldForMs(key: string): number {
    const since = this.earlier.get(key) ?? this.lookedAt;
    this.present.set(key, since);
    return this.lookedAt - since;
  }
}
