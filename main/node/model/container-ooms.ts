import type { WatchedFile, WatchedFiles } from './watched-files';

const MAX_INNER_CGROUPS = 256;

/**
 * One container's OOM kills. Cgroup v1 counts a kill only in the victim's own cgroup, such as a Slurm step's, and
 * forgets it with that cgroup.
 */
export class ContainerOoms {
  /** The node's uptime when the count was last seen to rise. */
  roseAt = -Infinity;
  /** An inner cgroup went away between the last two slow readings. */
  lostInner = false;
  private readonly inner = new Map<string, { file: WatchedFile; kills: number }>();
  private ofLost = 0;
  private atLeast = 0;
  private reviewed: number | null = null;

  constructor(private readonly files: WatchedFiles) {}

  /** Each is followed until it is removed, since the kill may have taken its last process. */
  follow(cgroup: string, pathOf: (cgroup: string) => string | undefined): void {
    if (this.inner.has(cgroup) || this.inner.size >= MAX_INNER_CGROUPS) return;
    const path = pathOf(cgroup);
    if (path)
      this.inner.set(cgroup, {
        file: this.files.watch({ path, keys: ['oom_kill'], pace: 'slow' }),
        kills: 0,
      });
  }

  total(own: number): number {
    let kills = own + this.ofLost;
    for (const inner of this.inner.values()) kills += inner.kills = inner.file.number() ?? inner.kills;
    return Math.max(kills, this.atLeast);
  }

  /** After a slow reading. Gives the kills since the last; all of them, the first time. */
  review(total: number, uptime: number): number {
    this.lostInner = false;
    for (const [cgroup, { file, kills }] of this.inner) {
      if (file.value() !== '-') continue;
      this.files.unwatch(file);
      this.inner.delete(cgroup);
      this.ofLost += kills;
      this.lostInner = true;
    }
    const rise = total - (this.reviewed ?? 0);
    if (rise > 0 && this.reviewed !== null) this.roseAt = uptime;
    this.reviewed = total;
    return Math.max(0, rise);
  }

  /** Kills that only the node has counted. */
  add(kills: number, uptime: number): void {
    this.reviewed = this.atLeast = (this.reviewed ?? 0) + kills;
    this.roseAt = uptime;
  }

  close(): void {
    for (const { file } of this.inner.values()) this.files.unwatch(file);
  }
}
