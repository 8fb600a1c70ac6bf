import type { ContainerIdentity, ContainerView, FigureSource } from '../../../shared/container';
import {
  CONTAINER_FIGURES,
  type ContainerFigure,
  type ContainerFigures,
  listFigures,
} from '../../../shared/figures';
import { countCpus } from '../parse/cpu-list';
import { sumOfBoth } from '../parse/numbers';
import { parseStall } from '../parse/pressure';
import type { CgroupFileName } from './cgroup-files';
import type { ContainerOoms } from './container-ooms';
import type { LookupAnswers } from './lookup-answers';
import type { Process } from './snapshot';

/** A container whose figures are worked out one by one, as they are asked for. */
export interface MeasuredContainer {
  readonly identity: ContainerIdentity;
  readonly members: readonly Process[];
  readonly ooms: Pick<ContainerOoms, 'roseAt'>;
  figure(name: ContainerFigure): number | null;
}

export interface FigureInputs {
  readonly identity: ContainerIdentity;
  readonly members: readonly Process[];
  readonly cgroupCpuPercent: number | null;
  readonly ticksPerSecond: number;
  readonly answers: LookupAnswers;
  readonly ooms: ContainerOoms;
  /** One value of one of its files, as last read. */
  read(file: CgroupFileName, index?: number): string | undefined;
  number(file: CgroupFileName, index?: number): number | null;
}

type Measure = (inputs: FigureInputs) => number | null;

// v1 writes "no limit" as the largest number of whole pages.
const V1_NO_MEMORY_LIMIT = 2 ** 62;

const at =
  (file: CgroupFileName, index = 0): Measure =>
  (inputs) =>
    inputs.number(file, index);

const either =
  (first: Measure, second: Measure): Measure =>
  (inputs) =>
    first(inputs) ?? second(inputs);

function seconds(count: Measure, perSecond?: number): Measure {
  return (inputs) => {
    const value = count(inputs);
    return value === null ? null : value / (perSecond ?? inputs.ticksPerSecond);
  };
}

/** Over the members that have the figure; null if none has. */
function total(figure: (process: Process) => number | null): Measure {
  return ({ members }) => {
    let sum: number | null = null;
    for (const member of members) {
      const value = figure(member);
      if (value !== null) sum = (sum ?? 0) + value;
    }
    return sum;
  };
}

/** Old kernels do not list shared memory. */
function resident(file: CgroupFileName): Measure {
  return (inputs) => sumOfBoth(inputs.number(file), inputs.number(file, 1) ?? 0);
}

const v1CpuTicks: Measure = (inputs) => sumOfBoth(inputs.number('v1Cpu'), inputs.number('v1Cpu', 1));

/** From v2, else from v1. */
const CGROUP_SOURCES = {
  cpu: [seconds(at('v2Usage'), 1e6), either(seconds(at('v1Usage'), 1e9), seconds(v1CpuTicks))],
  memory: [resident('v2Memory'), resident('v1Memory')],
  swap: [at('v2Swap'), at('v1Memory', 4)],
} satisfies Record<string, [Measure, Measure]>;

export const cgroupCpuSeconds = either(...CGROUP_SOURCES.cpu);
export const cgroupMemoryBytes = either(...CGROUP_SOURCES.memory);
const processesCpuPercent = total(({ cpuPercent }) => cpuPercent);
const processesVirtualBytes = total(({ virtualBytes }) => virtualBytes);
const ownOomKills = either(at('v2Oom'), at('v1Oom'));
const memoryLimit = either(at('v2MemoryLimit'), at('v1MemoryLimit'));

function cpuLimitCores(inputs: FigureInputs): number | null {
  const [quota, period] = inputs.read('v2Quota')?.split(' ') ?? [
    inputs.read('v1Quota'),
    inputs.read('v1Period'),
  ];
  const limits = [
    Number(quota) / Number(period),
    countCpus(inputs.read('v2Cpus') ?? inputs.read('v1Cpus')) ?? 0,
  ];
  const cores = Math.min(...limits.filter((limit) => limit > 0));
  return Number.isFinite(cores) ? cores : null;
}

function gpuPercent({ members, answers }: FigureInputs): number | null {
  if (answers.gpus === null) return null;
  const held = new Map(members.flatMap(({ gpus }) => gpus.map((gpu) => [gpu.uuid, gpu.busyPercent ?? null])));
  return [...held.values()].reduce(sumOfBoth, 0);
}

/** Each figure comes from v2, else v1, else the sum over the container's processes. */
export const CONTAINER_MEASURES: Record<ContainerFigure, Measure> = {
  processCount: ({ members }) => members.length,
  cpuSeconds: either(
    cgroupCpuSeconds,
    total(({ cpuSeconds }) => cpuSeconds),
  ),
  cpuPercent: (inputs) =>
    inputs.cgroupCpuPercent ?? (cgroupCpuSeconds(inputs) === null ? processesCpuPercent(inputs) : null),
  userSeconds: either(seconds(at('v2Cpu'), 1e6), seconds(at('v1Cpu'))),
  systemSeconds: either(seconds(at('v2Cpu', 1), 1e6), seconds(at('v1Cpu', 1))),
  throttledSeconds: either(seconds(at('v2Cpu', 2), 1e6), seconds(at('v1Throttling'), 1e9)),
  memoryBytes: either(
    cgroupMemoryBytes,
    total(({ rssBytes }) => rssBytes),
  ),
  cacheBytes: either(at('v2Memory', 2), at('v1Memory', 2)),
  swapBytes: either(
    either(...CGROUP_SOURCES.swap),
    total(({ swapBytes }) => swapBytes),
  ),
  virtualBytes: (inputs) => processesVirtualBytes(inputs) ?? 0,
  majorFaults: either(
    either(at('v2Memory', 3), at('v1Memory', 3)),
    total(({ majorFaults }) => majorFaults),
  ),
  oomKills(inputs) {
    const own = ownOomKills(inputs);
    return own === null ? null : inputs.ooms.total(own);
  },
  cpuStallPercent: (inputs) => parseStall(inputs.read('cpuPressure')),
  memoryStallPercent: (inputs) => parseStall(inputs.read('memoryPressure')),
  ioStallPercent: (inputs) => parseStall(inputs.read('ioPressure')),
  diskBytesPerSecond(inputs) {
    const use = inputs.answers.diskUse;
    const ofProcesses = total((process) => use?.processes.get(process) ?? 0);
    return use?.containers.get(inputs.identity.id) ?? (use?.complete ? ofProcesses(inputs) : null);
  },
  peakMemoryBytes: either(at('v2Peak'), at('v1Peak')),
  gpuPercent,
  cpuLimitCores,
  memoryLimitBytes(inputs) {
    const limit = memoryLimit(inputs);
    return limit !== null && limit < V1_NO_MEMORY_LIMIT ? limit : null;
  },
};

const FIGURES = listFigures(CONTAINER_FIGURES);

export function containerView(inputs: FigureInputs): ContainerView {
  const sourceOf = ([v2, v1]: [Measure, Measure]): FigureSource =>
    v2(inputs) !== null ? 'cgroup-v2' : v1(inputs) !== null ? 'cgroup-v1' : 'proc';
  const { cpu, memory, swap } = CGROUP_SOURCES;
  const figures = Object.fromEntries(
    FIGURES.map(({ name }) => [name, CONTAINER_MEASURES[name](inputs)]),
  ) as ContainerFigures;
  return {
    ...inputs.identity,
    ...figures,
    sources: { cpu: sourceOf(cpu), memory: sourceOf(memory), swap: sourceOf(swap) },
  };
}
