import { z } from 'zod';
import type { ContainerView } from '../container';
import type { NodeState } from '../node';
import type { Job, Queue, SchedulerMode, SchedulerStatus, SchedulerVitals } from '../scheduler';
import type { Figures } from '../series';
import { pageInput, type Page } from './page';
import type { UserSummary } from './processes';
import { route } from './route';

export interface MapNode {
  name: string;
  rack: string | null;
  partitions: string[];
  groups: string[];
  state: NodeState;
  drained: boolean;
  /** Some of its processes cannot be seen or judged, so no rogue does not mean all clear. */
  uncertain: boolean;
  /** Of the whole node, 0 to 100. */
  cpuPercent: number | null;
  memoryPercent: number | null;
  /** The share of the time in which work waits for CPU, memory or I/O, whichever is most. */
  stallPercent?: number | null;
  /** Processes. */
  rogues: number | null;
}

export interface QueueView extends Queue {
  /** Measured in its jobs' containers. */
  usedCores: number | null;
  usedBytes: number | null;
}

export interface ClusterView {
  figures: Figures<'cluster'>;
  nodeCount: number;
  drainedNodes: number;
  racks: number;
  queues: QueueView[];
  schedulerMode: SchedulerMode;
  schedulers: (SchedulerStatus & { vitals: SchedulerVitals | null })[];
}

/** Why a job stands out. */
export const JOB_FLAGS = [
  'idle',
  'idle-gpus',
  'over-time',
  'over-cores',
  'over-memory',
  'oom-kills',
  'throttled',
  'swapping',
] as const;
export type JobFlag = (typeof JOB_FLAGS)[number];

/** Summed over the job's containers on live nodes. */
export interface JobUsage {
  usedCores: number | null;
  usedBytes: number | null;
  peakBytes: number | null;
  /** Two GPUs that are each half busy make 1. */
  usedGpus: number | null;
  throttledSeconds: number | null;
  oomKills: number | null;
  swapBytes: number | null;
  majorFaults: number | null;
}

export interface JobRow extends Omit<Job, 'aliases' | 'nodes' | 'details'>, JobUsage {
  /** Folded: "n[01-04]". */
  hosts: string;
  nodeCount: number;
  account: string | null;
  elapsedSeconds: number | null;
  flags: JobFlag[];
}

export interface JobDetail extends JobRow {
  details: Record<string, string>;
  containers: (ContainerView & { host: string })[];
  /** Its nodes that are not live, or not in the inventory; the usage leaves them out. */
  unmeasuredNodes: number;
}

export interface UserRow extends UserSummary {
  runningJobs: number;
  pendingJobs: number;
  allocatedCores: number | null;
  allocatedBytes: number | null;
}

export interface UserDetail extends UserRow {
  nodes: (UserSummary & { host: string })[];
}

export const JOB_SORTS = [
  'id',
  'name',
  'user',
  'queue',
  'state',
  'flags',
  'nodeCount',
  'elapsedSeconds',
  'usedCores',
  'usedBytes',
  'usedGpus',
] as const;
export type JobSort = (typeof JOB_SORTS)[number];

export const JOB_SETS = ['live', 'flagged', 'suspended', 'pending', 'ended'] as const;
export type JobSet = (typeof JOB_SETS)[number];

const name = z.string().max(1000);

export const dashboardRoutes = {
  'dashboard.map': route('query', z.object({})).returns<MapNode[]>(),
  'dashboard.figures': route('query', z.object({})).returns<Figures<'cluster'>>(),
  'dashboard.cluster': route('query', z.object({})).returns<ClusterView>(),
  'dashboard.queue': route('query', z.object({ name })).returns<QueueView | null>(),
  'dashboard.jobs': route(
    'query',
    z.object({
      set: z.enum(JOB_SETS).default('live'),
      user: name.optional(),
      /** Words that must all occur in a job's id, name, user, queue, state, nodes or flags. */
      filter: name.default(''),
      sort: z.enum(JOB_SORTS).default('flags'),
      descending: z.boolean().default(true),
      ...pageInput,
    }),
  ).returns<Page<JobRow> & { counts: Record<JobSet, number> }>(),
  // Asking for a job also keeps its nodes sampled at the full rate.
  'dashboard.job': route('query', z.object({ id: name })).returns<JobDetail | null>(),
  'dashboard.users': route('query', z.object({})).returns<UserRow[]>(),
  'dashboard.user': route('query', z.object({ user: name })).returns<UserDetail | null>(),
};
