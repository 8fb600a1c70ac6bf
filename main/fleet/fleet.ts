import type { EventEmitter } from 'node:events';
import type { Origin } from '../../shared/contract/rogues';
import type { NodeSummary } from '../../shared/node';
import { parseProcessId, type ProcessIdentity } from '../../shared/process';
import type { Policy } from '../config/policy/policy';
import { keyOf } from '../node/model/process-keys';
import type { Process } from '../node/model/snapshot';
import type { Connection } from '../node/transport/transport';
import type { SchedulerEvidence } from '../schedulers/evidence';
import type { Schedulers } from '../schedulers/schedulers';
import type { JudgedNode } from './judged-node';
import type { NodeQuery, ShardQuery } from './shard-query';

/** Processes that are wanted besides the rogues. */
export interface Wanted {
  all: boolean;
  /** As `keyOf` and `sessionKeyOf` give them. */
  keys: readonly string[];
  sessions: readonly string[];
}

/**
 * What a shard last published of a node. Its snapshot is a copy, and holds only the rogues, former rogues that are in
 * doubt, what awaits a verdict in their sessions, and what is wanted, each with its ancestors and descendants. So a
 * process that it lacks has ended only if `shows` says that it would be there.
 */
export interface FleetNode extends JudgedNode {
  /** The inventory's other names that turned out to be this machine. They have no node of their own. */
  readonly aliases: readonly string[];
  /** The name of the account that the console logs in with. */
  readonly loginName: string | null;
  readonly connection: Connection | null;
  summary(): NodeSummary;
  /** With where its login came from, a moment after it is first asked for. */
  originOf(process: Process): Origin | null;
  shows(wanted: Partial<Wanted>): boolean;
  /** Replaces what is wanted for good. Settles once the snapshot shows it, or cannot for now. */
  want(wanted: Wanted): Promise<void>;
  /** The snapshot shows every process while the work lasts. */
  withAllProcesses<Value>(work: () => Value | Promise<Value>): Promise<Value>;
  /** `amend` changes the evidence that the frame was judged on. */
  judgeUnder(
    policy: Policy,
    amend?: (evidence: SchedulerEvidence) => SchedulerEvidence,
  ): ReturnType<JudgedNode['judgeUnder']>;
  /** Null while its shard does not answer. */
  ask<Input, Output>(query: NodeQuery<Input, Output>, input: Input): Promise<Output | null>;
  /** Someone is looking: sample at the full rate for the next few seconds. */
  attend(): void;
  /**
   * Takes a frame that is requested after this call, re-reads the owner, cgroup and arguments of users' processes,
   * and judges it by the present policy. It does not ask the schedulers. Rejects if the node does not answer.
   */
  refresh(): Promise<void>;
}

export interface FleetEvents {
  /** New verdicts or figures have been published. */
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
  /** Whether any node or scheduler goes by this name. */
  isKnownHost(name: string): boolean;
  /** Tries offline nodes now, and asks again for what was refused or declined. Settles once they are connecting. */
  reconnect(): Promise<void>;
  /** The node that an identity is of, however the console that gave it spelled the node. */
  nodeOf(identity: Pick<ProcessIdentity, 'host' | 'bootId'>): FleetNode | null;
  /** The process with this identity, if its node's snapshot holds it. */
  find(id: string): { node: FleetNode; process: Process } | null;
  /** One answer from each shard that answers; the nodes of the others are not live. */
  ask<Input, Output>(query: ShardQuery<Input, Output>, input: Input): Promise<Output[]>;
  /** Rejects unless every shard answers. */
  askEvery<Input, Output>(query: ShardQuery<Input, Output>, input: Input): Promise<Output[]>;
  /** Settles when no node is connecting any more, or after `limitMs`. */
  connected(limitMs?: number): Promise<void>;
  /** Settles when every node has failed, or has rates and verdicts that rest on a scheduler answer. */
  settle(): Promise<void>;
}

export function withAllProcesses<Value>(
  nodes: Iterable<FleetNode>,
  work: () => Value | Promise<Value>,
): Promise<Value> {
  let finish = (): void => {};
  const finished = new Promise<void>((resolve) => (finish = resolve));
  const shown = [...new Set(nodes)].map(
    (node) =>
      new Promise<void>((resolve) => {
        void node.withAllProcesses(() => {
          resolve();
          return finished;
        });
      }),
  );
  return Promise.all(shown).then(work).finally(finish);
}

/** While the work lasts, `find` finds each of the processes that lives, and its node shows its descendants. */
export function withProcesses<Value>(
  fleet: Fleet,
  ids: readonly string[],
  work: () => Value | Promise<Value>,
): Promise<Value> {
  const lacking = ids.flatMap((id) => {
    const found = fleet.find(id);
    if (found?.node.judgements.get(found.process)?.verdict === 'rogue') return [];
    const identity = parseProcessId(id);
    return (identity && fleet.nodeOf(identity)) ?? [];
  });
  return withAllProcesses(lacking, work);
}

/** Whether the node's snapshot would hold this process if it lived. */
export function wouldShow(node: FleetNode, id: string): boolean {
  const identity = parseProcessId(id);
  if (!identity || !node.snapshot) return false;
  return node.snapshot.facts.bootId !== identity.bootId || node.shows({ keys: [keyOf(identity)] });
}
