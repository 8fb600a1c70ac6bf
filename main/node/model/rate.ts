/** The rate of a CPU-time counter, on the node's own clock. 100 is one busy core. */
export class CpuRate {
  percent: number | null = null;

  constructor(
    private cpuSeconds: number,
    private at: number,
  ) {}

  /** Over less than `minWindow` seconds the clock's ticks would swamp the figure, so the last one stands. */
  advance(cpuSeconds: number, at: number, minWindow: number): void {
    const fell = cpuSeconds < this.cpuSeconds || at < this.at;
    if (!fell && at - this.at < minWindow) return;
    this.percent = fell ? null : Math.round((1000 * (cpuSeconds - this.cpuSeconds)) / (at - this.at)) / 10;
    this.cpuSeconds = cpuSeconds;
    this.at = at;
  }
}
