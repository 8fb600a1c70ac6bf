import type { Clock } from '../base/clock';
import { doublingDelay } from '../base/retry-delay';

/** However many reaps call for fresh answers, a scheduler is asked at most twice a second. */
const MIN_GAP_MS = 500;
/** A scheduler spends at most a fifth of its time on our questions. */
const SLOWNESS_FACTOR = 5;
const MAX_SLOW_INTERVAL_MS = 300_000;
const MAX_RETRY_FACTOR = 4;

/** Repeats one question, never two at once, and less often when replies are slow or fail. */
export class Poller {
  intervalMs: number;
  private failures = 0;
  private lastStart = -Infinity;
  private running = false;
  private stopped = false;
  private timer: NodeJS.Timeout | undefined;
  private waiting: (() => void)[] = [];

  /** `ask` tells whether it got an answer, and never rejects. */
  constructor(
    private readonly clock: Clock,
    private readonly baseMs: number,
    private readonly ask: () => Promise<boolean>,
  ) {
    this.intervalMs = baseMs;
  }

  /** Settles after a question that starts after this call. Starts the polling too. */
  askNow(): Promise<void> {
    if (this.stopped) return Promise.resolve();
    const asked = new Promise<void>((resolve) => this.waiting.push(resolve));
    if (!this.running) this.schedule();
    return asked;
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.timer);
    for (const resolve of this.waiting.splice(0)) resolve();
  }

  private schedule(): void {
    clearTimeout(this.timer);
    const delay =
      this.waiting.length > 0 ? this.lastStart + MIN_GAP_MS - this.clock.monotonic() : this.intervalMs;
    this.timer = setTimeout(() => void this.run(), Math.max(0, delay));
  }

  private async run(): Promise<void> {
    const served = this.waiting.splice(0);
    this.running = true;
    this.lastStart = this.clock.monotonic();
    const answered = await this.ask();
    const slowMs = Math.min(
      MAX_SLOW_INTERVAL_MS,
      (this.clock.monotonic() - this.lastStart) * SLOWNESS_FACTOR,
    );
    this.intervalMs = answered
      ? Math.max(this.baseMs, Math.round(slowMs))
      : doublingDelay(this.failures, this.baseMs, this.baseMs * MAX_RETRY_FACTOR);
    this.failures = answered ? 0 : this.failures + 1;
    this.running = false;
    if (!this.stopped) this.schedule();
    for (const resolve of served) resolve();
  }
}
