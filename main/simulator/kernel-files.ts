import { posix } from 'node:path';
import { PAGE_BYTES, TICKS_PER_SECOND, type Cgroup } from './machine';
import type { SimulatedNode } from './simulated-node';

/** A file of one value, or its values by key; null if it does not exist. */
export type FileContent = string | Record<string, string | number> | null;

export const CGROUP_MOUNT = '/sys/fs/cgroup';
/** Of all CPU time, the part spent outside the kernel. */
export const USER_SHARE = 0.96;

const KERNEL_KIB = 3 * 2 ** 20;

const PROC_FILES: Record<string, (node: SimulatedNode, all: Cgroup) => FileContent> = {
  '/proc/loadavg': ({ machine }) => {
    const load = machine.coresInUse.toFixed(2);
    return `${load} ${load} ${load} ${machine.busy.size}/${machine.processes.size} 1`;
  },
  '/proc/stat': ({ machine, plan }, all) => {
    const busy = all.cpuSeconds * TICKS_PER_SECOND;
    const idle = machine.uptimeSeconds * plan.partition.cores * TICKS_PER_SECOND - busy;
    return {
      cpu: [busy * USER_SHARE, 0, busy * (1 - USER_SHARE), idle, 0, 0, 0, 0, 0, 0].map(Math.floor).join(' '),
    };
  },
  '/proc/meminfo': ({ plan }, all) => {
    const total = plan.partition.memoryMiB * 1024;
    const available = Math.max(0, total - KERNEL_KIB - (all.rssPages * PAGE_BYTES) / 1024);
    return {
      'MemTotal:': `${total} kB`,
      'MemFree:': `${Math.floor(available * 0.7)} kB`,
      'MemAvailable:': `${available} kB`,
      'SwapTotal:': '8388608 kB',
      'SwapFree:': '8388608 kB',
    };
  },
};

const CGROUP_FILES: Record<string, (group: Cgroup, node: SimulatedNode) => FileContent> = {
  'cpu.stat': ({ cpuSeconds, limits }) => ({
    usage_usec: Math.floor(cpuSeconds * 1e6),
    user_usec: Math.floor(cpuSeconds * USER_SHARE * 1e6),
    system_usec: Math.floor(cpuSeconds * (1 - USER_SHARE) * 1e6),
    throttled_usec: limits?.starved ? Math.floor((cpuSeconds / limits.cores) * 2e5) : 0,
  }),
  'cpu.max': ({ limits }) => `${limits ? limits.cores * 100_000 : 'max'} 100000`,
  'cpuset.cpus.effective': ({ limits }, { plan }) => `0-${(limits ?? plan.partition).cores - 1}`,
  'memory.stat': ({ rssPages, cpuSeconds, limits }) => ({
    anon: rssPages * PAGE_BYTES,
    shmem: 0,
    file: Math.floor(rssPages / 50) * PAGE_BYTES,
    pgmajfault: Math.floor(cpuSeconds * (limits?.starved ? 3 : 0.001)),
  }),
  'memory.peak': ({ peakPages }) => String(peakPages * PAGE_BYTES),
  'memory.max': ({ limits }) => (limits ? String(limits.memoryMiB * 2 ** 20) : 'max'),
  'memory.swap.current': ({ limits }) => String(limits?.starved ? 1.5 * 2 ** 30 : 0),
  'memory.events': ({ limits }) => ({ oom_kill: limits?.starved ? 1 : 0 }),
};

/** Resolves a path once; the result reads the file as it is at each call. */
export function openKernelFile(node: SimulatedNode, path: string): () => FileContent {
  const procFile = path.startsWith('/proc/') ? PROC_FILES[path] : undefined;
  const name = posix.basename(path);
  const cgroupFile = path.startsWith(CGROUP_MOUNT) && name.includes('.') ? CGROUP_FILES[name] : undefined;
  const cgroupPath = procFile ? '/' : posix.dirname(posix.normalize(path.slice(CGROUP_MOUNT.length)));
  return () => {
    const group = node.machine.cgroups.get(cgroupPath);
    return (group && (procFile?.(node, group) ?? cgroupFile?.(group, node))) ?? null;
  };
}
