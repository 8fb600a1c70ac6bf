import type { Host } from '../../shared/host';
import type { Job, NodeReport, SchedulerKind, SchedulerMode, SchedulerView } from '../../shared/scheduler';
import type { Clock } from '../base/clock';
import type { Policy } from '../config/policy/policy';
import type { Connection, Transport } from '../node/transport/transport';
import type { createAdapter } from './create-adapter';
import type { Signs } from './detect';
import type { Allocation, SchedulerEvidence } from './evidence';

export interface ReachableNode {
  host: Host;
  connection: Connection;
  /** As they stand at each call. */
  signs(): Signs;
}

export interface SchedulersOptions {
  clock: Clock;
  /** For a head node that is not in the inventory. */
  transport: Pick<Transport, 'connect'>;
  /** By default they run in this thread. */
  createAdapter?: typeof createAdapter;
  policy: () => Policy;
  hosts: () => readonly Host[];
  liveNodes: () => ReachableNode[];
  /** What `auto` found on this cluster before, so that losing it reads as a failure. */
  remembered: readonly SchedulerKind[];
  remember: (kinds: SchedulerKind[]) => void;
  /** After every answer or failure. */
  onAnswer: () => void;
}

/** A job as the last answer gave it, whichever nodes that still names. */
export interface ListedJob {
  job: Job;
  allocation: Allocation;
  waitsForEpilog: boolean;
}

/** Every scheduler of one cluster, asked once for all nodes. */
export interface Schedulers {
  mode(): SchedulerMode;
  /** Cheap, and the same object until something about the node changes. */
  evidenceFor(host: string): SchedulerEvidence;
  views(): SchedulerView[];
  reportFor(host: string): NodeReport | null;
  jobsOn(host: string): Job[];
  /** The inventory's names for a job's nodes. */
  hostsOf(job: Pick<Job, 'scheduler' | 'nodes'>): string[];
  /** By its id or an alias. */
  findJob(kind: SchedulerKind, name: string): ListedJob | null;
  /** Settles once each scheduler has answered or failed a request made after this call. Callers share it. */
  askNow(): Promise<void>;
  /** A node has become live, so `auto` may find a scheduler there or a way to ask one. */
  noticeNode(node: ReachableNode): void;
  /** The policy or the inventory changed. */
  reconfigure(): void;
  /** After a sleep or a clock jump: answers so far support no verdict. */
  distrust(): void;
  drain(host: string, reason: string): Promise<void>;
  resume(host: string): Promise<void>;
  close(): void;
}
