import { CONTAINER_FIGURES, historyNamesOf, NODE_FIGURES } from './figures';

/** What is recorded over time. A series is named by its kind, a subject and, for some kinds, a part. */
export const SERIES_METRICS = {
  cluster: [
    'runningJobs',
    'pendingJobs',
    'containers',
    'totalCores',
    'allocatedCores',
    'availableCores',
    'usedCores',
    'totalBytes',
    'allocatedBytes',
    'availableBytes',
    'usedBytes',
    'liveNodes',
    'rogues',
    'rogueCores',
    'rogueBytes',
    'rogueGpus',
    'rogueCoreHours',
  ],
  // The subject is the scheduler's label.
  heap: ['freeBytes', 'totalBytes', 'maxBytes'],
  // The subject is the scheduler's label, and the part the operation's name.
  operation: ['meanMs'],
  queue: [
    'runningJobs',
    'pendingJobs',
    'allocatedCores',
    'demandCores',
    'usedCores',
    'minCores',
    'maxCores',
    'fairCores',
    'allocatedBytes',
    'demandBytes',
    'usedBytes',
    'minBytes',
    'maxBytes',
    'fairBytes',
  ],
  job: ['allocatedCores', 'demandCores', 'usedCores', 'allocatedBytes', 'demandBytes', 'usedBytes'],
  user: ['allocatedCores', 'usedCores', 'rogueCores', 'allocatedBytes', 'usedBytes', 'rogueBytes'],
  node: [...historyNamesOf(NODE_FIGURES), 'rogues', 'rogueCores', 'rogueBytes'],
  // The subject is the node, and the part the container's id.
  container: historyNamesOf(CONTAINER_FIGURES),
} as const;

export type SeriesKind = keyof typeof SERIES_METRICS;
export type Metric<Kind extends SeriesKind = SeriesKind> = (typeof SERIES_METRICS)[Kind][number];

/** A figure that was not measured is null. */
export type Figures<Kind extends SeriesKind> = Record<Metric<Kind>, number | null>;

export interface Series {
  subject: string;
  part: string;
  /** Means over each step; null where nothing was measured. */
  values: Partial<Record<Metric, (number | null)[]>>;
}

/** Value `i` of each series is for the step that begins at `from + i * stepMs`, in wall-clock milliseconds. */
export interface SeriesSet {
  from: number;
  to: number;
  stepMs: number;
  series: Series[];
}

/** Containers and busiest processes are most of history's rows, and for a larger fleet they swamp the engine. */
export const MOST_NODES_IN_DETAIL = 2000;
