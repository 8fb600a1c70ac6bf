import type { ContainerIdentity, ContainerView, FigureSource } from '../../../shared/container';
import { countCpus } from '../parse/cpu-list';
import { parseNumber, sumOfBoth } from '../parse/numbers';
import type { CgroupFileName } from './cgroup-files';
import type { Process } from './snapshot';

/** The latest values of one of a container's files; none if it has no such file. */
export type ReadFile = (file: CgroupFileName) => readonly string[];

interface Sourced {
  value: number | null;
  source: FigureSource;
}

// v1 writes "no limit" as the largest number of whole pages.
const V1_NO_MEMORY_LIMIT = 2 ** 62;

const seconds = (count: number | null, perSecond: number): number | null =>
  count === null ? null : count / perSecond;

function fromCgroup(v2: number | null, v1: number | null): Sourced | null {
  if (v2 !== null) return { value: v2, source: 'cgroup-v2' };
  return v1 === null ? null : { value: v1, source: 'cgroup-v1' };
}

/** Over the members that have the figure; null if none has. */
function total(members: readonly Process[], figure: (process: Process) => number | null): number | null {
  let sum: number | null = null;
  for (const member of members) {
    const value = figure(member);
    if (value !== null) sum = (sum ?? 0) + value;
  }
  return sum;
}

function cpuLimitCores(read: ReadFile): number | null {
  const [quota, period] = read('v2Quota')[0]?.split(' ') ?? [read('v1Quota')[0], read('v1Period')[0]];
  const limits = [Number(quota) / Number(period), countCpus(read('v2Cpus')[0] ?? read('v1Cpus')[0]) ?? 0];
  const cores = Math.min(...limits.filter((limit) => limit > 0));
  return Number.isFinite(cores) ? cores : null;
}

export function cgroupCpuSeconds(read: ReadFile, ticksPerSecond: number): Sourced | null {
  const [user, system] = read('v1Cpu');
  return fromCgroup(
    seconds(parseNumber(read('v2Usage')[0]), 1e6),
    seconds(parseNumber(read('v1Usage')[0]), 1e9) ??
      seconds(sumOfBoth(parseNumber(user), parseNumber(system)), ticksPerSecond),
  );
}

export interface FigureInputs {
  identity: ContainerIdentity;
  members: readonly Process[];
  read: ReadFile;
  cgroupCpuPercent: number | null;
  ticksPerSecond: number;
}

/** Each figure comes from v2, else v1, else the sum over the container's processes. */
export function containerFigures({
  identity,
  members,
  read,
  cgroupCpuPercent,
  ticksPerSecond,
}: FigureInputs): ContainerView {
  const at = (file: CgroupFileName, index = 0): number | null => parseNumber(read(file)[index]);
  const fromProc = (figure: (process: Process) => number | null): Sourced => ({
    value: total(members, figure),
    source: 'proc',
  });
  // Old kernels do not list shared memory.
  const resident = (file: CgroupFileName): number | null => sumOfBoth(at(file), at(file, 1) ?? 0);

  const cpu = cgroupCpuSeconds(read, ticksPerSecond) ?? fromProc((p) => p.cpuSeconds);
  const memory = fromCgroup(resident('v2Memory'), resident('v1Memory')) ?? fromProc((p) => p.rssBytes);
  const swap = fromCgroup(at('v2Swap'), at('v1Memory', 4)) ?? fromProc((p) => p.swapBytes);
  const memoryLimit = at('v2MemoryLimit') ?? at('v1MemoryLimit');
  return {
    // Named one by one: V8 takes a slow path for a spread that many more fields follow.
    id: identity.id,
    kind: identity.kind,
    name: identity.name,
    job: identity.job,
    ownerUid: identity.ownerUid,
    starter: identity.starter,
    processCount: members.length,
    cpuSeconds: cpu.value,
    cpuPercent: cpu.source === 'proc' ? total(members, (p) => p.cpuPercent) : cgroupCpuPercent,
    userSeconds: seconds(at('v2Cpu'), 1e6) ?? seconds(at('v1Cpu'), ticksPerSecond),
    systemSeconds: seconds(at('v2Cpu', 1), 1e6) ?? seconds(at('v1Cpu', 1), ticksPerSecond),
    throttledSeconds: seconds(at('v2Cpu', 2), 1e6) ?? seconds(at('v1Throttling'), 1e9),
    memoryBytes: memory.value,
    cacheBytes: at('v2Memory', 2) ?? at('v1Memory', 2),
    swapBytes: swap.value,
    virtualBytes: total(members, (p) => p.virtualBytes) ?? 0,
    majorFaults: at('v2Memory', 3) ?? at('v1Memory', 3) ?? total(members, (p) => p.majorFaults),
    oomKills: at('v2Oom') ?? at('v1Oom'),
    cpuLimitCores: cpuLimitCores(read),
    memoryLimitBytes: memoryLimit !== null && memoryLimit < V1_NO_MEMORY_LIMIT ? memoryLimit : null,
    sources: { cpu: cpu.source, memory: memory.source, swap: swap.source },
  };
}
