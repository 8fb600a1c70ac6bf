import type { EventEmitter } from 'node:events';
import type { Host } from '../../shared/host';
import type { NodeState, NodeSummary } from '../../shared/node';
import type { ProcessIdentity, ProcessView } from '../../shared/process';
import type { Judgement } from '../../shared/verdict';
import type { Policy } from '../config/policy/policy';
import type { NodeSnapshot, Process } from '../node/model/snapshot';
import type { Connection } from '../node/transport/transport';
import type { Schedulers } from '../schedulers/schedulers';

export interface FleetNode {
  readonly host: Host;
  /** Every name that it goes by, for `listsNode`. Its own is among them once it has answered. */
  readonly names: readonly string[];
  /** The inventory's other names that turned out to be this machine. They have no node of their own. */
  readonly aliases: readonly string[];
  readonly state: NodeState;
  /** Why it is not live; a `ConnectionError` where the transport failed. */
  readonly failure: Error | null;
  readonly connection: Connection | null;
  /** Kept while stale, null while offline. Updated in place: copy what must outlast an `await`. */
  readonly snapshot: NodeSnapshot | null;
  readonly judgements: ReadonlyMap<Process, Judgement>;
  readonly rogues: readonly Process[];
  summary(): NodeSummary;
  idOf(process: Process): string;
  view(process: Process): ProcessView;
  /** What the current frame's verdicts would be under another policy. */
  judgeUnder(policy: Policy): ReadonlyMap<Process, Judgement>;
  /** Someone is looking: sample at the full rate for the next few seconds. */
  attend(): void;
  isAttended(): boolean;
  /**
   * Takes a frame that is requested after this call, re-reads the owner, cgroup and arguments of users'
   * processes, and judges it. It does not ask the schedulers. Rejects if the node does not answer.
   */
  refresh(): Promise<void>;
}

export interface FleetEvents {
  /** A frame arrived and was judged, or the policy changed. */
  judged: [node: FleetNode];
  state: [node: FleetNode];
  /** The node left the inventory, or turned out to be another's alias. */
  removed: [node: FleetNode];
  schedulerAnswer: [];
  policy: [];
}

export interface Fleet {
  readonly events: EventEmitter<FleetEvents>;
  readonly schedulers: Schedulers;
  /** In the inventory's order. */
  readonly nodes: ReadonlyMap<string, FleetNode>;
  readonly policy: Policy;
  readonly intervalMs: number;
  /** The pace of nodes that nobody is looking at; longer than the interval only in a large fleet. */
  readonly backgroundIntervalMs: number;
  /** Tries offline nodes now, and asks again for what was refused or declined. */
  reconnect(): void;
  /** The node that an identity is of, however the console that gave it spelled the node. */
  nodeOf(identity: Pick<ProcessIdentity, 'host' | 'bootId'>): FleetNode | null;
  /** The process with this identity, if its node's last frame holds it. */
  find(id: string): { node: FleetNode; process: Process } | null;
  /** Settles when no node is connecting any more, or after `limitMs`. */
  connected(limitMs?: number): Promise<void>;
  /** Settles when every node has failed, or has rates and verdicts that rest on a scheduler answer. */
  settle(): Promise<void>;
}
