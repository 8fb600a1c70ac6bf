import { posix } from 'node:path';
import { PAGE_BYTES, TICKS_PER_SECOND, type Cgroup } from './machine';
import type { SimulatedNode } from './simulated-node';

/** A file of one value, or its values by key; null if it does not exist. */
export type FileContent = string | Record<string, string | number> | null;

export const CGROUP_MOUNT = '/sys/fs/cgroup';
/** Of all CPU time, the part spent outside the kernel. */
export const USER_SHARE = 0.96;

const KERNEL_KIB = 3 * 2 ** 20;

const DISK_MIB_PER_SECOND = 450;
const SWAPPED_PAGES_PER_SECOND = 9000;

/** Whatever is busy waits alike. */
function pressure(
  stallOf: (node: SimulatedNode, group: Cgroup) => number,
): (group: Cgroup, node: SimulatedNode) => FileContent {
  return (group, node) => {
    const stall = stallOf(node, group);
    const isBusy =
      stall > 0 &&
      [...node.machine.busy].some(
        ({ cgroup, task, stopped }) =>
          !stopped && (task.cores ?? 0) >= 0.5 && `${cgroup.path}/`.startsWith(posix.join(group.path, '/')),
      );
    const percent = (isBusy ? 100 * stall : 0).toFixed(2);
    return { some: `avg10=${percent} avg60=${percent} avg300=${percent} total=0` };
  };
}

const PRESSURES = {
  cpu: pressure(({ machine }, { limits }) => Math.max(machine.cpuStall, limits?.starved ? 0.24 : 0)),
  memory: pressure(({ machine }, { limits }) => (machine.isSwapping ? 0.38 : limits?.starved ? 0.12 : 0)),
  io: pressure(({ machine }) => 0.5 * Math.min(1, machine.writesMiB / DISK_MIB_PER_SECOND)),
};

const PROC_FILES: Record<string, (node: SimulatedNode, all: Cgroup) => FileContent> = {
  '/proc/uptime': ({ machine }) => `${machine.uptimeSeconds.toFixed(2)} 0.00`,
  '/proc/pressure/cpu': (node, all) => PRESSURES.cpu(all, node),
  '/proc/pressure/memory': (node, all) => PRESSURES.memory(all, node),
  '/proc/pressure/io': (node, all) => PRESSURES.io(all, node),
  '/proc/vmstat': ({ machine }) => ({
    pgpgin: 0,
    pgpgout: Math.floor(machine.writtenBytes / 1024 + 40 * machine.uptimeSeconds),
    pswpin: Math.floor(machine.swappingSeconds * SWAPPED_PAGES_PER_SECOND),
    pswpout: Math.floor(machine.swappingSeconds * SWAPPED_PAGES_PER_SECOND),
    oom_kill: machine.starvedJobs,
  }),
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
  '/proc/meminfo': ({ plan, machine }, all) => {
    const total = plan.partition.memoryMiB * 1024;
    const available = Math.max(0, total - KERNEL_KIB - (all.rssPages * PAGE_BYTES) / 1024);
    return {
      'MemTotal:': `${total} kB`,
      'MemFree:': `${Math.floor(available * 0.7)} kB`,
      'MemAvailable:': `${available} kB`,
      'SwapTotal:': '8388608 kB',
      'SwapFree:': machine.isSwapping ? '524288 kB' : '8388608 kB',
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
  'cpu.pressure': PRESSURES.cpu,
  'memory.pressure': PRESSURES.memory,
  'io.pressure': PRESSURES.io,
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
