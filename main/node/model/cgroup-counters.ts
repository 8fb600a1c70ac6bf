import { dirname } from 'node:path/posix';
import { containerOfCgroup } from '../containers/identify';
import { unescapeText } from '../parse/escapes';
import type { Mount } from '../parse/mountinfo';
import { parseCgroupFile, UNIFIED } from '../parse/proc-cgroup';
import { MAX_WATCHED_CONTAINERS } from '../collect/limits';
import { cgroupWatches } from './cgroup-files';
import type { Membership, TrackedProcess } from './process-columns';
import type { WatchedFile, WatchedFiles } from './watched-files';

const HIERARCHIES = {
  v1: { controller: 'cpuacct', file: 'v1Usage', perSecond: 1e9 },
  v2: { controller: UNIFIED, file: 'v2Usage', perSecond: 1e6 },
} as const;
export type Hierarchy = keyof typeof HIERARCHIES;

export const ROOT = '/';
const IN_USER_SLICE = /\/user-\d+\.slice/;

/** In each hierarchy, the job, container, service or user's slice that holds a process; else the root. */
export function countedPathsOf(cgroupText: string): Record<Hierarchy, string> {
  const paths = parseCgroupFile(unescapeText(cgroupText));
  const pathIn = ({ controller }: { controller: string }): string =>
    containerOfCgroup(paths.get(controller) ?? ROOT)?.path ?? ROOT;
  return { v1: pathIn(HIERARCHIES.v1), v2: pathIn(HIERARCHIES.v2) };
}

/** One cgroup's CPU counter, which includes the cgroups below it. */
export class CgroupCounter {
  parent: CgroupCounter | null = null;
  /** The node's clock when it last held a process. */
  neededAt = 0;

  constructor(
    readonly path: string,
    readonly hierarchy: Hierarchy,
    readonly file: WatchedFile | null,
  ) {}

  get seconds(): number | null {
    const count = this.file?.number() ?? null;
    return count === null ? null : count / HIERARCHIES[this.hierarchy].perSecond;
  }

  /** As a process in it would have it. */
  get cgroupText(): string {
    return `0:${HIERARCHIES[this.hierarchy].controller}:${this.path}`;
  }
}

/** Keeps a watch on the CPU counter of each cgroup that holds processes, and of each user's slice. */
export class CgroupCounters {
  readonly byPath = new Map<string, CgroupCounter>();
  private readonly slices = new Set<string>();
  private hierarchy: Hierarchy = 'v2';
  private hasNewSlices = false;

  constructor(
    private readonly mounts: readonly Mount[],
    private readonly files: WatchedFiles,
  ) {}

  get sliceFolders(): string[] {
    return (['v1', 'v2'] as const).flatMap((hierarchy) => this.folderOf(hierarchy, '/user.slice') ?? []);
  }

  get isOutdated(): boolean {
    return this.hasNewSlices;
  }

  of({ membership }: TrackedProcess): CgroupCounter | undefined {
    return this.byPath.get(membership?.counted?.[this.hierarchy] ?? ROOT) ?? this.byPath.get(ROOT);
  }

  applySlices(lines: readonly string[], full: boolean): void {
    if (full) this.slices.clear();
    for (const line of lines) {
      if (line[0] !== 's' || this.slices.size > 2 * MAX_WATCHED_CONTAINERS) continue;
      this.hasNewSlices = true;
      if (line[2] === '+') this.slices.add(line.slice(4));
      else this.slices.delete(line.slice(4));
    }
  }

  /** A cgroup stays watched for `keptSeconds` after its last process, since the next may be just as brief. */
  regroup(processes: Iterable<TrackedProcess>, uptime: number, keptSeconds: number): void {
    this.hasNewSlices = false;
    const memberships = new Set<Membership | null>();
    for (const { membership } of processes) memberships.add(membership);
    const pathsIn = (hierarchy: Hierarchy): Set<string> => {
      const folder = `${this.folderOf(hierarchy, '/user.slice')}/`;
      const slices = [...this.slices].filter((slice) => slice.startsWith(folder));
      return new Set([
        ROOT,
        ...slices.map((slice) => `/user.slice/${slice.slice(folder.length)}`),
        ...[...memberships].map((membership) => membership?.counted?.[hierarchy] ?? ROOT),
      ]);
    };
    const paths = { v1: pathsIn('v1'), v2: pathsIn('v2') };
    const hasUsers = (hierarchy: Hierarchy): boolean =>
      [...paths[hierarchy]].some((path) => IN_USER_SLICE.test(path));
    // Unless systemd is told to count CPU time, a hybrid node has users' slices only in its v2 hierarchy.
    const prefersV1 = this.folderOf('v1', '/user.slice') !== null && (hasUsers('v1') || !hasUsers('v2'));
    this.hierarchy = prefersV1 ? 'v1' : 'v2';

    const wanted = paths[this.hierarchy];
    let hasChanged = false;
    for (const [path, counter] of this.byPath) {
      if (wanted.has(path)) counter.neededAt = uptime;
      const isKept =
        wanted.has(path) || (counter.seconds !== null && uptime - counter.neededAt < keptSeconds);
      if (isKept && counter.hierarchy === this.hierarchy) continue;
      if (counter.file) this.files.unwatch(counter.file);
      hasChanged = this.byPath.delete(path);
    }
    for (const path of wanted) {
      if (this.byPath.has(path) || this.byPath.size > MAX_WATCHED_CONTAINERS) continue;
      const watch = this.watchOf(this.hierarchy, path);
      const counter = new CgroupCounter(path, this.hierarchy, watch ? this.files.watch(watch) : null);
      counter.neededAt = uptime;
      this.byPath.set(path, counter);
      hasChanged = true;
    }
    if (hasChanged) for (const counter of this.byPath.values()) counter.parent = this.above(counter.path);
  }

  private above(path: string): CgroupCounter | null {
    return path === ROOT ? null : (this.byPath.get(dirname(path)) ?? this.above(dirname(path)));
  }

  private watchOf(hierarchy: Hierarchy, path: string): Parameters<WatchedFiles['watch']>[0] | undefined {
    const { controller, file } = HIERARCHIES[hierarchy];
    const watch = cgroupWatches(new Map([[controller, path]]), this.mounts).get(file);
    return watch && { ...watch, path: watch.path.replace('//', '/') };
  }

  private folderOf(hierarchy: Hierarchy, path: string): string | null {
    const watch = this.watchOf(hierarchy, path);
    return watch ? dirname(watch.path) : null;
  }
}
