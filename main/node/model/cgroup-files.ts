import { join } from 'node:path/posix';
import type { FileWatch } from '../collect/link';
import type { Mount } from '../parse/mountinfo';
import { UNIFIED } from '../parse/proc-cgroup';

interface CgroupFile extends Omit<FileWatch, 'path'> {
  controller: string;
  name: string;
}

const fast = (controller: string, name: string, ...keys: string[]): CgroupFile => ({
  controller,
  name,
  keys,
  pace: 'fast',
});
const shown = (...file: Parameters<typeof fast>): CgroupFile => ({ ...fast(...file), pace: 'shown' });
const slow = (...file: Parameters<typeof fast>): CgroupFile => ({ ...fast(...file), pace: 'slow' });

/** Only what the live charts show is read with every sample. */
const CGROUP_FILES = {
  v2Usage: fast(UNIFIED, 'cpu.stat', 'usage_usec'),
  v2Cpu: slow(UNIFIED, 'cpu.stat', 'user_usec', 'system_usec', 'throttled_usec'),
  v2Quota: slow(UNIFIED, 'cpu.max'),
  v2Cpus: slow(UNIFIED, 'cpuset.cpus.effective'),
  v2Memory: shown(UNIFIED, 'memory.stat', 'anon', 'shmem', 'file', 'pgmajfault'),
  v2Swap: slow(UNIFIED, 'memory.swap.current'),
  v2MemoryLimit: slow(UNIFIED, 'memory.max'),
  v2Peak: slow(UNIFIED, 'memory.peak'),
  v2Oom: slow(UNIFIED, 'memory.events', 'oom_kill'),
  cpuPressure: slow(UNIFIED, 'cpu.pressure', '^some'),
  memoryPressure: slow(UNIFIED, 'memory.pressure', '^some'),
  ioPressure: slow(UNIFIED, 'io.pressure', '^some'),
  v1Usage: fast('cpuacct', 'cpuacct.usage'),
  v1Cpu: slow('cpuacct', 'cpuacct.stat', 'user', 'system'),
  v1Throttling: slow('cpu', 'cpu.stat', 'throttled_time'),
  v1Quota: slow('cpu', 'cpu.cfs_quota_us'),
  v1Period: slow('cpu', 'cpu.cfs_period_us'),
  v1Cpus: slow('cpuset', 'cpuset.cpus'),
  v1Memory: shown(
    'memory',
    'memory.stat',
    'total_rss',
    'total_shmem',
    'total_cache',
    'total_pgmajfault',
    'total_swap',
  ),
  v1MemoryLimit: slow('memory', 'memory.limit_in_bytes'),
  v1Peak: slow('memory', 'memory.max_usage_in_bytes'),
  v1Oom: slow('memory', 'memory.oom_control', 'oom_kill'),
};
export type CgroupFileName = keyof typeof CGROUP_FILES;

export function folderOf(
  controller: string,
  cgroup: string | undefined,
  mounts: readonly Mount[],
): string | null {
  if (cgroup === undefined || cgroup.split('/').includes('..')) return null;
  const mount = mounts.findLast(
    ({ type, options, root }) =>
      (controller === UNIFIED ? type === 'cgroup2' : type === 'cgroup' && options.includes(controller)) &&
      (root === '/' || `${cgroup}/`.startsWith(`${root}/`)),
  );
  return mount ? join(mount.point, cgroup.slice(mount.root.length)) : null;
}

/** The files worth reading for a container whose cgroups, by controller, are `paths`. */
export function cgroupWatches(
  paths: ReadonlyMap<string, string>,
  mounts: readonly Mount[],
): Map<CgroupFileName, FileWatch> {
  // A controller serves one hierarchy, so a hybrid node's v2 folders lack the files of those that v1 has.
  const v1Controllers = mounts.flatMap(({ type, options }) => (type === 'cgroup' ? options : []));
  const isRedundantInV2 = (name: string): boolean =>
    name === 'cpu.stat'
      ? paths.has('cpuacct')
      : !name.endsWith('.pressure') && v1Controllers.includes(name.slice(0, name.indexOf('.')));

  const watches = new Map<CgroupFileName, FileWatch>();
  for (const [key, { controller, name, keys, pace }] of Object.entries(CGROUP_FILES)) {
    const folder = folderOf(controller, paths.get(controller), mounts);
    if (folder === null || (controller === UNIFIED && isRedundantInV2(name))) continue;
    watches.set(key as CgroupFileName, { path: `${folder}/${name}`, keys, pace });
  }
  return watches;
}
