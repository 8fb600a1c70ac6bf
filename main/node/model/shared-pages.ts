import type { Process } from './snapshot';

/** A sum of RSS counts a page once for each process that maps it. A cgroup counts it once, but is read less often. */
export class SharedPages {
  private cgroupBytes: number | null = null;
  /** By how much the sum was too high when the cgroup was last read. */
  private excessBytes = 0;
  private share: number | null = null;

  constructor(private readonly members: readonly Process[]) {}

  /** Call after each frame. */
  compareWith(cgroupBytes: number | null): void {
    this.share = null;
    if (cgroupBytes === this.cgroupBytes) return;
    this.cgroupBytes = cgroupBytes;
    this.excessBytes = cgroupBytes === null ? 0 : Math.max(0, this.rssSum() - cgroupBytes);
  }

  /** The part of a member's RSS that counts. What they have taken since the last reading counts in full. */
  get ownShare(): number {
    return (this.share ??= Math.max(0, 1 - this.excessBytes / (this.rssSum() || 1)));
  }

  private rssSum(): number {
    return this.members.reduce((sum, { rssBytes }) => sum + rssBytes, 0);
  }
}
