import {
  formatByteRate,
  formatBytes,
  formatCount,
  formatDecimal,
  formatDuration,
  formatPercent,
} from './format';

// A figure is declared here, and measured in `main/node/model`. Its type, its place in the model, search, history,
// tables and metrics all follow from its entry.

export const UNIT_FORMATS = {
  /** 100 is one busy core or GPU, or all of the time. */
  percent: formatPercent,
  bytes: formatBytes,
  bytesPerSecond: formatByteRate,
  seconds: formatDuration,
  count: formatCount,
  decimal: formatDecimal,
};

export type Unit = keyof typeof UNIT_FORMATS;

export interface Figure {
  label: string;
  unit: Unit;
  /** It is always measured. Any other is null where it was not. */
  always?: true;
  /** Its field in the search language, and an example. */
  search?: readonly [field: string, example: string];
  /** Its column in the table of its kind. With no width it is only exported. */
  column?: { width: number; sortKey?: string };
  /** Its name in history. A percentage is kept there divided by 100. */
  history?: string;
  /** Its name for Prometheus, and the help text. A percentage is given there divided by 100. */
  metric?: readonly [name: string, help: string];
}

type Declared = Record<string, Figure>;

export type FigureValues<Figures extends Declared> = {
  -readonly [Name in keyof Figures]: Figures[Name] extends { always: true } ? number : number | null;
};

export type HistoryNames<Figures extends Declared> = Extract<
  Figures[keyof Figures],
  { history: string }
>['history'];

export const PROCESS_FIGURES = {
  cpuPercent: {
    label: 'CPU',
    unit: 'percent',
    search: ['cpu', 'cpu>50'],
    column: { width: 68, sortKey: 'P' },
  },
  cpuSeconds: { label: 'CPU time', unit: 'seconds', always: true, search: ['time', 'time>10m'] },
  // Part of `cpuPercent`.
  childCpuPercent: { label: 'Finished children', unit: 'percent', search: ['childcpu', 'childcpu>50'] },
  // Not part of `cpuSeconds`.
  childCpuSeconds: { label: "Children's time", unit: 'seconds', search: ['childtime', 'childtime>1h'] },
  rssBytes: {
    label: 'Memory',
    unit: 'bytes',
    always: true,
    search: ['mem', 'mem>2GiB'],
    column: { width: 84, sortKey: 'M' },
  },
  virtualBytes: { label: 'Virtual', unit: 'bytes', always: true, search: ['virtual', 'virtual>1TiB'] },
  swapBytes: { label: 'Swap', unit: 'bytes', search: ['swap', 'swap>0'] },
  majorFaults: { label: 'Major faults', unit: 'count', search: ['faults', 'faults>1000'] },
  threads: { label: 'Threads', unit: 'count', search: ['threads', 'threads>100'] },
} as const satisfies Declared;

const EXPORTED = { width: 0 };

/** A limit is also null where there is none. */
export const CONTAINER_FIGURES = {
  processCount: { label: 'Procs', unit: 'count', always: true, column: { width: 64 } },
  cpuPercent: { label: 'CPU', unit: 'percent', column: { width: 70, sortKey: 'P' }, history: 'usedCores' },
  cpuLimitCores: { label: 'Core limit', unit: 'decimal', column: { width: 86 } },
  throttledSeconds: { label: 'Throttled', unit: 'seconds', column: { width: 86 } },
  memoryBytes: { label: 'Memory', unit: 'bytes', column: { width: 84, sortKey: 'M' }, history: 'usedBytes' },
  memoryLimitBytes: { label: 'Limit', unit: 'bytes', column: { width: 76 } },
  swapBytes: { label: 'Swap', unit: 'bytes', column: { width: 76 }, history: 'swapBytes' },
  oomKills: { label: 'OOM kills', unit: 'count', column: { width: 86 } },
  cpuStallPercent: { label: 'CPU wait', unit: 'percent', column: EXPORTED, history: 'cpuStall' },
  memoryStallPercent: {
    label: 'Memory wait',
    unit: 'percent',
    column: EXPORTED,
    history: 'memoryStall',
  },
  ioStallPercent: { label: 'I/O wait', unit: 'percent', column: EXPORTED, history: 'ioStall' },
  // Measured only while the node's disks are busy or waited for.
  diskBytesPerSecond: { label: 'Disk', unit: 'bytesPerSecond', column: { width: 86 } },
  // Summed over the GPUs that its processes hold; 100 is one busy GPU.
  gpuPercent: { label: 'GPU', unit: 'percent', column: { width: 64 } },
  // The kernel's own peak, which counts page cache too.
  peakMemoryBytes: { label: 'Peak memory', unit: 'bytes', column: EXPORTED },
  cpuSeconds: { label: 'CPU time', unit: 'seconds', column: EXPORTED },
  userSeconds: { label: 'User time', unit: 'seconds', column: EXPORTED },
  systemSeconds: { label: 'System time', unit: 'seconds', column: EXPORTED },
  cacheBytes: { label: 'Page cache', unit: 'bytes', column: EXPORTED },
  virtualBytes: { label: 'Virtual', unit: 'bytes', always: true, column: EXPORTED },
  majorFaults: { label: 'Major faults', unit: 'count', column: EXPORTED },
} as const satisfies Declared;

/** A search field of these matches all processes of the node. */
export const NODE_FIGURES = {
  cores: { label: 'Cores', unit: 'count', history: 'totalCores' },
  cpuPercent: {
    label: 'CPU',
    unit: 'percent',
    history: 'usedCores',
    metric: ['node_cpu_used_cores', 'Busy cores of the node.'],
  },
  load: {
    label: 'Load',
    unit: 'decimal',
    search: ['load', 'load>64'],
    column: EXPORTED,
    history: 'load',
    metric: ['node_load', "The node's load average over one minute."],
  },
  memoryTotalBytes: { label: 'All memory', unit: 'bytes', history: 'totalBytes' },
  memoryUsedBytes: {
    label: 'Memory',
    unit: 'bytes',
    history: 'usedBytes',
    metric: ['node_memory_used_bytes', 'Memory in use on the node.'],
  },
  swapUsedBytes: { label: 'Swap', unit: 'bytes' },
  cpuStallPercent: {
    label: 'CPU wait',
    unit: 'percent',
    search: ['cpuwait', 'cpuwait>20'],
    column: EXPORTED,
    history: 'cpuStall',
    metric: ['node_cpu_stall_ratio', 'Share of the last 10 s in which some task waited for CPU.'],
  },
  memoryStallPercent: {
    label: 'Memory wait',
    unit: 'percent',
    search: ['memwait', 'memwait>10'],
    column: EXPORTED,
    history: 'memoryStall',
    metric: ['node_memory_stall_ratio', 'Share of the last 10 s in which some task waited for memory.'],
  },
  ioStallPercent: {
    label: 'I/O wait',
    unit: 'percent',
    search: ['iowait', 'iowait>10'],
    column: EXPORTED,
    history: 'ioStall',
    metric: ['node_io_stall_ratio', 'Share of the last 10 s in which some task waited for I/O.'],
  },
  diskReadBytesPerSecond: {
    label: 'Disk reads',
    unit: 'bytesPerSecond',
    search: ['reads', 'reads>100MiB'],
    column: EXPORTED,
    history: 'diskReads',
    metric: ['node_disk_read_bytes_per_second', "Reads from the node's own disks."],
  },
  diskWriteBytesPerSecond: {
    label: 'Disk writes',
    unit: 'bytesPerSecond',
    search: ['writes', 'writes>100MiB'],
    column: EXPORTED,
    history: 'diskWrites',
    metric: ['node_disk_written_bytes_per_second', "Writes to the node's own disks."],
  },
  swapBytesPerSecond: {
    label: 'Swapping',
    unit: 'bytesPerSecond',
    search: ['swapping', 'swapping>1MiB'],
    column: EXPORTED,
    history: 'swapping',
    metric: ['node_swapped_bytes_per_second', 'Memory swapped in and out.'],
  },
  oomKills: {
    label: 'OOM kills since boot',
    unit: 'count',
    search: ['ooms', 'ooms>0'],
    column: EXPORTED,
    history: 'oomKills',
    metric: ['node_oom_kills', "Processes killed for lack of memory since the node's boot."],
  },
  stuckProcesses: {
    label: 'Stuck',
    unit: 'count',
    search: ['stuck', 'stuck>0'],
    column: EXPORTED,
    history: 'stuck',
    metric: ['node_stuck_processes', 'Processes that are stuck in the kernel.'],
  },
  fullestDiskPercent: {
    label: 'Fullest disk',
    unit: 'percent',
    search: ['diskfull', 'diskfull>90'],
    column: EXPORTED,
    history: 'fullestDisk',
    metric: [
      'node_fullest_file_system_ratio',
      'Used share of the space or inodes of the fullest local file system.',
    ],
  },
  gpuPercent: {
    label: 'GPU use',
    unit: 'percent',
    search: ['gpubusy', 'gpubusy<10'],
    column: EXPORTED,
    history: 'usedGpus',
    metric: ['node_gpu_used', "Utilisation summed over the node's GPUs; 1 is one busy GPU."],
  },
} as const satisfies Declared;

export type ProcessFigures = FigureValues<typeof PROCESS_FIGURES>;
export type ProcessFigure = keyof ProcessFigures;
export type ContainerFigures = FigureValues<typeof CONTAINER_FIGURES>;
export type ContainerFigure = keyof ContainerFigures;

export function listFigures<Figures extends Declared>(
  figures: Figures,
): (Figure & { name: keyof Figures & string })[] {
  return Object.entries(figures).map(([name, figure]) => ({ name, ...figure }));
}

export function unknownNodeFigures(): Record<keyof typeof NODE_FIGURES, null> {
  const entries = Object.keys(NODE_FIGURES).map((name) => [name, null]);
  return Object.fromEntries(entries) as ReturnType<typeof unknownNodeFigures>;
}

export function historyNamesOf<Figures extends Declared>(figures: Figures): HistoryNames<Figures>[] {
  return Object.values(figures).flatMap(({ history }) => history ?? []);
}

/** As history and Prometheus have it. */
export function inBaseUnit({ unit }: Figure, value: number | null | undefined): number | null {
  if (value === null || value === undefined) return null;
  return unit === 'percent' ? value / 100 : value;
}
