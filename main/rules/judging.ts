import type { Origin } from '../../shared/contract/rogues';
import type { Judgement } from '../../shared/verdict';
import type { Policy } from '../config/policy/policy';
import type { NodeSnapshot, Process } from '../node/model/snapshot';
import type { SchedulerEvidence } from '../schedulers/evidence';

export interface JobEnd {
  /** Monotonic. Infinity while the job's launcher is alive. */
  at: number;
  /** The scheduler said that the job had ended, and did not merely stop listing it. */
  stated: boolean;
}

export interface JudgingInput {
  host: string;
  /** Its address, and the inventory's other names for the same machine. */
  otherNames?: readonly string[];
  /** Whether a name is that of any node of the cluster, and so no slip for this one's. */
  isKnownHost?: (name: string) => boolean;
  snapshot: NodeSnapshot;
  /** As it stood when the frame was requested, so each process was seen again after these answers. */
  evidence: SchedulerEvidence;
  policy: Policy;
  /** Wall clock, for reservations and explanations. The monotonic present is `snapshot.receivedAt`. */
  now: number;
  /** A `once` command cannot wait to see how long something lasts. */
  lifetime: 'once' | 'standing';
  /** By uid, the monotonic time since when a user has been over a login node's limits; from the last result. */
  overLimitSince: ReadonlyMap<number, number>;
  /** What is known of the end of each job that still has processes here; from the last result. */
  jobEnds: ReadonlyMap<string, JobEnd>;
  /** By process and query, since when a figure has been outside an exemption's bounds; from the last result. */
  missedSince?: ReadonlyMap<string, number>;
  /** With what the node has said about its logins. */
  originOf?: (process: Process) => Origin | null;
}

export interface JudgingResult {
  judgements: Map<Process, Judgement>;
  overLimitSince: Map<number, number>;
  jobEnds: Map<string, JobEnd>;
  missedSince: Map<string, number>;
  /** What `exempt.where` spares, or may. */
  sheltered: ReadonlySet<Process>;
  suggestedLoginNode: boolean;
  /** Monotonic. Until then no verdict changes unless a process, the evidence or the policy does. */
  validUntil: number;
}
