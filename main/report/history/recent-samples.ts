import type { SeriesQuery, Span } from './read-series';
import type { Sample } from './track';

const KEPT_MS = 5 * 60_000;
/** Until then a sample may not be in the file yet. */
const ALL_KEPT_MS = 15_000;
const ATTENTION_MS = 60_000;
const CLOSE_WATCH_MS = 10_000;

/** The last minutes of the cluster's figures, finer than they are stored. Jobs and users soon leave, unless looked at. */
export class RecentSamples {
  private ticks: { from: number; to: number; samples: Sample[]; thinned?: true }[] = [];
  private closelyWatchedAt = -Infinity;
  private readonly askedAt = new Map<string, number>();

  /** Someone is watching a range so short that it shows each second. */
  wantsEverySecond(now: number): boolean {
    return Math.abs(now - this.closelyWatchedAt) < CLOSE_WATCH_MS;
  }

  isAttended(kind: string, subject: string): boolean {
    return this.askedAt.size > 0 && this.askedAt.has(`${kind}\0${subject}`);
  }

  add(from: number, to: number, samples: Sample[]): void {
    for (const [key, at] of this.askedAt) if (Math.abs(to - at) > ATTENTION_MS) this.askedAt.delete(key);
    for (const tick of this.ticks.filter(({ thinned, to: at }) => !thinned && at < to - ALL_KEPT_MS)) {
      tick.thinned = true;
      tick.samples = tick.samples.filter(
        ({ kind, subject }) => (kind !== 'job' && kind !== 'user') || this.isAttended(kind, subject),
      );
    }
    this.ticks = [
      ...this.ticks.filter((tick) => tick.to > to - KEPT_MS && tick.to <= from),
      { from, to, samples },
    ];
  }

  /** The latest unbroken run of ticks that has the series. */
  spans({ kind, subject, ...period }: SeriesQuery, now: number): Span[] {
    if (period.from >= now - KEPT_MS - 1000) this.closelyWatchedAt = now;
    if (subject !== undefined) this.askedAt.set(`${kind}\0${subject}`, now);
    const byTick = this.ticks.map(({ from, to, samples }) =>
      samples
        .filter((sample) => sample.kind === kind && sample.subject === (subject ?? sample.subject))
        .map(({ subject, part, figures }) => ({ subject, part, figures, from, to, weight: 1 })),
    );
    return byTick.slice(byTick.findLastIndex((spans) => spans.length === 0) + 1).flat();
  }
}
