import type { Origin } from '../../../shared/contract/rogues';
import type { Finding } from '../../../shared/finding';
import type { Host } from '../../../shared/host';
import type { NodeState } from '../../../shared/node';
import type { Ask } from '../../../shared/prompt';
import type { Judgement, Verdict } from '../../../shared/verdict';
import type { PlainPolicy } from '../../config/policy/plain-policy';
import type { BootTimes, NodeSnapshot, Process } from '../../node/model/snapshot';
import type { TransportSettings } from '../../node/transport/create-transport';
import type { PlainFailure } from '../../node/transport/plain-failure';
import type { SendOutput, SharedConnections } from '../../node/transport/shared-connections';
import type { JudgingInput } from '../../rules/judging';
import type { Signs } from '../../schedulers/detect';
import type { ActiveJobs, NodeAllocations, SchedulerEvidence } from '../../schedulers/evidence';
import type { Wanted } from '../fleet';

// All that crosses between the coordinator and a shard. A node goes by a number that is never used again.

export const MAX_BACKGROUND_INTERVAL_MS = 60_000;

export interface ShardSettings {
  transport: TransportSettings;
  /** Only the first shard logs in to a bastion or asks a person, so that neither is done twice. */
  isFirst: boolean;
  intervalMs: number;
  /** A one-shot scan has no use for the answer, and sudo is slow and logs. */
  probesSudo: boolean;
  lifetime: 'once' | 'standing';
}

export interface Assignment {
  id: number;
  host: Host;
  order: number;
  otherNames: readonly string[];
  /** Its rogues so far, which a new shard could not tell from other processes in doubt. */
  formerRogues: readonly string[];
  wanted: Wanted;
}

export interface EvidenceUpdate {
  /** Many nodes share each, so it crosses once. Null stands for the one that the last update had under that number. */
  activeJobs: Map<number, ActiveJobs | null>;
  nodes: {
    id: number;
    serial: number;
    mode: SchedulerEvidence['mode'];
    answers: (Omit<NodeAllocations, 'active'> & { active: number })[];
    drained: boolean;
  }[];
}

/** What seldom changes while a link lasts. */
export interface LinkFacts extends Pick<NodeSnapshot, 'facts' | 'privilege' | 'initStartSeconds'> {
  connection: number;
  localAddress: string | null;
  loginName: string | null;
  signs: Signs;
}

export interface Excerpt extends Pick<
  NodeSnapshot,
  'processes' | 'ownPids' | 'otherConsoles' | 'containers' | 'userNames' | 'groupNames' | 'listedNames'
> {
  judgements: ReadonlyMap<Process, Judgement>;
  /** By PID, for those that were asked for. */
  origins: ReadonlyMap<number, Origin | null>;
  wanted: Wanted;
  /** What it takes to judge the frame again. Only an excerpt of all processes has it. */
  carried: Pick<JudgingInput, 'overLimitSince' | 'jobEnds'> | null;
}

export interface FrameUpdate extends Pick<
  NodeSnapshot,
  'frame' | 'requestedAt' | 'receivedAt' | 'sampledAt' | 'uptimeSeconds' | 'newestStartTicks' | 'usage'
> {
  counts: Record<Verdict, number>;
  undecided: number;
  suggestedLoginNode: boolean;
  policySerial: number;
  evidenceSerial: number;
  /** Absent where empty, as for most nodes. */
  overLimitSince?: JudgingInput['overLimitSince'];
  findings?: Finding[];
  excerpt?: Excerpt;
}

export interface NodeUpdate {
  id: number;
  state: NodeState;
  failure?: PlainFailure;
  /** Absent while unchanged. */
  link?: LinkFacts;
  /** Absent while the node is offline. */
  frame?: FrameUpdate;
}

export interface Introduction extends BootTimes {
  collectorPid: number;
}

export type ShardApi = SharedConnections['api'] & {
  start(settings: ShardSettings, policy: PlainPolicy, policySerial: number): void;
  ping(): void;
  setPolicy(policy: PlainPolicy, serial: number): void;
  /** Nodes that it has already keep their links. */
  setNodes(nodes: Assignment[], cluster: { nodeCount: number; backgroundIntervalMs: number }): void;
  setKnownHosts(names: ReadonlySet<string>): void;
  setOtherNames(id: number, names: readonly string[]): void;
  setEvidence(update: EvidenceUpdate): void;
  /** These three settle once the coordinator has the result. */
  want(id: number, wanted: Wanted): Promise<void>;
  refresh(id: number): Promise<void>;
  settle(): Promise<void>;
  traceOrigin(id: number, pid: number): void;
  attend(id: number): void;
  doubt(ids: number[], cause: string): void;
  reconnect(): Promise<void>;
  /** Null for a process that the node does not show. */
  startTicksOf(id: number, pids: number[]): (number | null)[];
  ask(query: string, input: unknown): Promise<unknown>;
  /** To a host that is not one of its nodes. Gives the connection's number. */
  connect(host: Host): Promise<number>;
  close(): Promise<void>;
};

export interface CoordinatorApi {
  update(updates: NodeUpdate[]): void;
  /** For a link's first frame, before it is judged. */
  introduce(
    id: number,
    introduction: Introduction,
  ): Promise<{ otherNames: readonly string[]; overLimitSince: Map<number, number> }>;
  ask: Ask;
  /** A shard other than the first has met a bastion, or has a question for a person. */
  needsFirstShard(): void;
  receiveOutput: SendOutput;
}
