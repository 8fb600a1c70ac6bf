import type { JobContainerKind } from '../../shared/container';
import type { Job, NodeReport, Queue, SchedulerVitals } from '../../shared/scheduler';
import type { Connection } from '../node/transport/transport';
import type { GidRange } from './evidence';

export const MAX_REPLY_BYTES = 64 * 1024 * 1024;
export const REPLY_TIMEOUT_MS = 60_000;

export interface AnsweredNode extends NodeReport {
  /** Host names and addresses under which the scheduler reaches it. */
  otherNames: string[];
  /** Why the answer may not name everyone who is allowed on this node. */
  doubt: string | null;
  /** How the scheduler's own totals show more here than the listed jobs explain. Absence then ends no job here. */
  unlistedWork?: string;
}

/** What a job holds on one of its nodes. */
export interface Share {
  gpuIndexes?: number[];
  pids?: number[];
  /** What this node alone calls the job, such as its slot. */
  aliases?: string[];
}

export interface AnsweredJob extends Job {
  /** By node. */
  shares?: Map<string, Share>;
  /** Its nodes could not all be learned, so it counts as live on every one. */
  anywhere?: boolean;
  /** Ties it to the client that waits for it. */
  submittedAt?: number | null;
  /** For how long after its end the scheduler still lets its processes run. */
  windDownMs?: number;
  /** One launcher starts all of its processes, unlike those of a parallel job. */
  oneLauncher?: boolean;
}

/** An advance reservation that is in force, for one user. */
export interface Reservation {
  name: string;
  user: string;
  nodes: string[];
  startedAt: number | null;
}

/** Times are wall-clock milliseconds on the scheduler's clock, and nodes go by the scheduler's names. */
export interface Answer {
  /** The scheduler's clock at some moment while it was being asked. */
  now: number;
  /** Why jobs may be missing. */
  partial: string | null;
  jobs: AnsweredJob[];
  /** For how long an ended job is sure to stay in `jobs`, with its nodes. */
  recallMs?: number;
  /** False if it starts the next job while the controller's epilog of the last still runs. */
  waitsForEpilog?: boolean;
  /** The group ids with which it marks jobs' processes. */
  jobGids?: GidRange[];
  reservations: Reservation[];
  /** Every node that the answer speaks for. */
  nodes: AnsweredNode[];
  queues: Queue[];
  vitals: SchedulerVitals | null;
}

/** All that is particular to one scheduler. `connection` leads to the host through which it is asked. */
export interface Adapter {
  label: string;
  containerKind: JobContainerKind | null;
  intervalMs: number;
  /** It is asked from the console's own machine, unless the policy names a host. */
  local?: boolean;
  /** Rejects on any failure: an answer without jobs means that there are none. */
  ask(connection: Connection): Promise<Answer>;
  drain?: (connection: Connection, node: string, reason: string) => Promise<void>;
  resume?: (connection: Connection, node: string) => Promise<void>;
}
