import { z } from 'zod';
import { SERIES_METRICS, type SeriesKind, type SeriesSet } from '../series';
import type { Verdict } from '../verdict';
import { JOB_SORTS, type JobRow, type MapNode } from './dashboard';
import { pageInput, type Page } from './page';
import { route } from './route';

const LONGEST_RETENTION_DAYS = 3660;

export const historyLimitsSchema = z.object({
  retentionDays: z.number().min(1).max(LONGEST_RETENTION_DAYS),
  maxBytes: z.int().min(2 ** 20),
});
export type HistoryLimits = z.infer<typeof historyLimitsSchema>;

export interface HistoryStatus extends HistoryLimits {
  /** Wall-clock milliseconds; null while nothing is recorded. */
  oldestAt: number | null;
  now: number;
  bytes: number;
}

/** One rogue tree, from the first frame that flagged it to the last. */
export interface RogueLife {
  /** The root's identity. */
  id: string;
  host: string;
  user: string;
  command: string;
  args: string;
  explanation: string;
  origin: string | null;
  startedAt: number;
  firstSeenAt: number;
  lastSeenAt: number;
  /** It was seen to end, or to stop being rogue. False also where the console lost sight of it. */
  ended: boolean;
  peakProcesses: number;
  peakBytes: number;
  peakGpus: number;
  cpuSeconds: number;
}

export interface PastProcess {
  pid: number;
  user: string;
  args: string;
  verdict: Verdict;
  usedCores: number | null;
  usedBytes: number | null;
}

export interface NodeInThePast {
  /** The step of the record that holds the moment asked for. */
  from: number;
  stepMs: number;
  /** Some processes could not be seen or judged then, so there may have been more rogues. */
  uncertain: boolean;
  rogues: (RogueLife & { usedCores: number | null; usedBytes: number | null })[];
  busiest: PastProcess[];
}

/** What rogues held while a console was watching them. */
export interface Waste {
  /** Trees. */
  rogues: number;
  coreHours: number;
  memoryGibHours: number;
  gpuHours: number;
}

export interface WasteReport {
  since: number;
  until: number;
  /** For how long a console was recording and could judge, within the period. With 0, the report says nothing. */
  watchedSeconds: number;
  /** For how much longer it was recording without a whole answer from the schedulers. */
  unjudgedSeconds: number;
  total: Waste;
  /** Both by core-hours, most first. */
  users: (Waste & { user: string; nodes: number })[];
  nodes: (Waste & { node: string; users: number })[];
}

/** Cores and GPUs are means over the watched time, and memory is the peak. Null where nothing was measured. */
export interface EndedJob extends Pick<
  JobRow,
  | 'id'
  | 'scheduler'
  | 'name'
  | 'user'
  | 'account'
  | 'queue'
  | 'state'
  | 'hosts'
  | 'nodeCount'
  | 'startedAt'
  | 'elapsedSeconds'
  | 'allocated'
  | 'usedCores'
  | 'peakBytes'
  | 'usedGpus'
  | 'oomKills'
  | 'flags'
> {
  /** When it was last seen, if the scheduler never said. */
  endedAt: number;
  /** For how long all its nodes were in sight. */
  watchedSeconds: number;
}

export const ALLOCATED_HOURS = [
  'allocatedCoreHours',
  'unusedCoreHours',
  'allocatedGibHours',
  'unusedGibHours',
  'allocatedGpuHours',
  'unusedGpuHours',
] as const;

/** Of running jobs, for the time in which the use of that resource was measured on all their nodes. */
export type AllocatedHours = Record<(typeof ALLOCATED_HOURS)[number], number>;

/** `reaps` are requests that ended some process. */
export type Reaps = Record<'reaps' | 'reapedProcesses', number>;

export interface ReportDay extends Waste, AllocatedHours, Reaps {
  /** As in 2027-01-31, in the time zone of the machine that records. */
  day: string;
  /** Judged or not. With 0, only the reaps are known. */
  watchedSeconds: number;
}

export interface UsageReport extends WasteReport {
  /** When the record begins; null if there is none. */
  recordedSince: number | null;
  /** The lists are by unused core-hours, most first. */
  allocations: {
    total: AllocatedHours;
    users: (AllocatedHours & { user: string })[];
    accounts: (AllocatedHours & { account: string | null })[];
  };
  /** From the audit log. Null if that cannot be read. */
  reaps: Reaps | null;
  /** Each day from the first that has anything. */
  trend: ReportDay[];
}

const moment = z.number().min(0).max(8.64e15);
const name = z.string().max(1000);

/** The `rangeMs` that end at `until`, or now. */
const period = {
  rangeMs: z
    .number()
    .min(1000)
    .max(LONGEST_RETENTION_DAYS * 86_400_000),
  until: moment.nullable().default(null),
};

export const endedJobsInput = z.object({
  ...period,
  rangeMs: period.rangeMs.default(LONGEST_RETENTION_DAYS * 86_400_000),
  id: name.optional(),
  user: name.optional(),
  /** Words that must all occur in a job's id, name, user, account, queue, state, nodes or flags. */
  filter: name.default(''),
  sort: z.enum([...JOB_SORTS, 'endedAt']).default('flags'),
  descending: z.boolean().default(true),
  ...pageInput,
});

export const historyRoutes = {
  'history.status': route('query', z.object({})).returns<HistoryStatus>(),
  'history.configure': route('action', historyLimitsSchema).returns<null>(),
  // At most 300 steps. The kinds node, container, job and user need a subject.
  'history.series': route(
    'query',
    z.object({
      kind: z.enum(Object.keys(SERIES_METRICS) as SeriesKind[]),
      subject: name.optional(),
      ...period,
    }),
  ).returns<SeriesSet>(),
  // Null if nothing was recorded at that moment; likewise for a node.
  'history.map': route('query', z.object({ at: moment })).returns<MapNode[] | null>(),
  'history.node': route('query', z.object({ host: name, at: moment })).returns<NodeInThePast | null>(),
  // Those seen in the period, the latest to appear first. Each word of `text` is looked for in what describes one.
  'history.rogues': route(
    'query',
    z.object({ ...period, user: name.optional(), text: name.optional(), ...pageInput }),
  ).returns<Page<RogueLife>>(),
  'history.waste': route('query', z.object(period)).returns<WasteReport>(),
  'history.report': route('query', z.object(period)).returns<UsageReport>(),
  // Those that ended in the period.
  'history.jobs': route('query', endedJobsInput).returns<Page<EndedJob>>(),
};
