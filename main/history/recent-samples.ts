import type { SeriesQuery, Span } from './read-series';
import type { Sample } from './track';

const KEPT_MS = 5 * 60_000;
/** Until then a sample may not be in the file yet. */
const ALL_KEPT_MS = 15_000;
const ATTENTION_MS = 60_000;

/** The last minutes of the cluster's figures, second by second. Jobs and users soon leave, unless looked at. */
export class RecentSamples {
  private ticks: { from: number; to: number; samples: Sample[]; thinned?: true }[] = [];
  private readonly askedAt = new Map<string, number>();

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
  spans({ kind, subject }: SeriesQuery, now: number): Span[] {
    if (subject !== undefined) this.askedAt.set(`${kind}\0${subject}`, now);
    const byTick = this.ticks.map(({ from, to, samples }) =>
      samples
        .filter((sample) => sample.kind === kind && sample.subject === (subject ?? sample.subject))
        .map(({ subject, part, figures }) => ({ subject, part, figures, from, to, weight: 1 })),
    );
    return byTick.slice(byTick.findLastIndex((spans) => spans.length === 0) + 1).flat();
  }
}
