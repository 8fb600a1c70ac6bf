import type { JobContainerKind } from '../../shared/container';
import type { SchedulerKind, SchedulerMode } from '../../shared/scheduler';

/** A job or an advance reservation on one node, live or remembered. Times are monotonic milliseconds. */
export interface Allocation {
  kind: 'job' | 'reservation';
  id: string;
  aliases: readonly string[];
  user: string;
  uid: number | null;
  /** Null if the scheduler does not say. */
  startedAt: number | null;
  /** Null while it is live here. */
  endedAt: number | null;
  /** The scheduler never said that it had ended: it only stopped listing it here. */
  unlisted?: boolean;
  /** For how long after its end the scheduler still lets its processes run. */
  windDownMs?: number;
  /** One launcher starts all of its processes, unlike those of a parallel job. */
  oneLauncher?: boolean;
  /** Null if the scheduler does not say which. */
  gpuIndexes: readonly number[] | null;
  /** The scheduler's own list of the job's processes here, where it keeps one. */
  pids: readonly number[];
}

/** A job that is live or pending, on whichever nodes. */
export interface ActiveJob extends Pick<Allocation, 'id' | 'aliases' | 'user' | 'uid'> {
  live: boolean;
  /** Monotonic. Its start, where the scheduler does not say. */
  submittedAt: number | null;
}

/** One object for all of a scheduler's nodes. */
export interface ActiveJobs {
  /** Each job is under its user's name, and under the uid in digits. */
  byUser: ReadonlyMap<string, readonly ActiveJob[]>;
  /** Ids and aliases. */
  pending: ReadonlySet<string>;
}

export interface GidRange {
  first: number;
  last: number;
}

/** What one scheduler has said about one node. Never changed once made. */
export interface NodeAllocations {
  kind: SchedulerKind;
  label: string;
  /** The kind of job container whose ids its allocations carry. */
  containerKind: JobContainerKind | null;
  /** Null only for a complete, current answer that knows this node. Else why it cannot support a rogue verdict. */
  doubt: string | null;
  /** Set where the doubt is that the host could not be paired with exactly one of the scheduler's nodes. */
  unmatched?: 'unknown-node' | 'shared-name';
  /** Monotonic times of the last answer; null before any. */
  requestedAt: number | null;
  receivedAt: number | null;
  /** Monotonic. Every allocation that ended here since then is among `allocations`. Null while in doubt. */
  watchedSince: number | null;
  allocations: readonly Allocation[];
  active: ActiveJobs;
  /** The group ids with which it marks jobs' processes. */
  jobGids?: readonly GidRange[];
}

export interface SchedulerEvidence {
  mode: SchedulerMode;
  answers: readonly NodeAllocations[];
}
