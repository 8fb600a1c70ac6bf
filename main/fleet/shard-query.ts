import type { EventEmitter } from 'node:events';
import type { Origin } from '../../shared/contract/rogues';
import type { Clock } from '../base/clock';
import type { Policy } from '../config/policy/policy';
import type { MeasuredContainer } from '../node/model/container-figures';
import type { Process } from '../node/model/snapshot';
import type { JudgedNode } from './judged-node';

/** A node as its own shard has it, with all its processes. They are updated in place. */
export interface LocalNode extends JudgedNode {
  /** Its place in the inventory. */
  readonly order: number;
  readonly drained: boolean;
  /** Those whose owner has a job here, but that run outside it. */
  readonly outsideJobs: readonly Process[];
  /** Cheaper than the snapshot's, where only some figures are needed. */
  readonly containers: readonly MeasuredContainer[];
  /** Someone is looking: sample at the full rate for the next few seconds. */
  attend(): void;
  isAttended(): boolean;
  refresh(): Promise<void>;
  /** With where its login came from, once the node has said so. */
  originOf(process: Process): Origin | null;
}

/** One shard's part of a fleet. */
export interface LocalFleet {
  readonly events: EventEmitter<{ judged: [node: LocalNode]; removed: [node: LocalNode] }>;
  /** In the inventory's order. */
  readonly nodes: ReadonlyMap<string, LocalNode>;
  /** Of all shards together. */
  readonly nodeCount: number;
  readonly policy: Policy;
  readonly clock: Clock;
  readonly intervalMs: number;
  isKnownHost(name: string): boolean;
}

/** Work on live nodes, which runs in their shard. Its input and output are plain data. */
export interface ShardQuery<Input, Output> {
  name: string;
  run(fleet: LocalFleet, input: Input): Output | Promise<Output>;
}

export type NodeQuery<Input, Output> = ShardQuery<{ host: string; input: Input }, Output | null>;

/** `main/engine/threads/queries.ts` lists those that a shard answers. */
export function shardQuery<Input, Output>(
  name: string,
  run: ShardQuery<Input, Output>['run'],
): ShardQuery<Input, Output> {
  return { name, run };
}

export function nodeQuery<Input, Output>(
  name: string,
  run: (node: LocalNode, input: Input, fleet: LocalFleet) => Output | Promise<Output>,
): NodeQuery<Input, Output> {
  return {
    name,
    run(fleet, { host, input }) {
      const node = fleet.nodes.get(host);
      return node ? run(node, input, fleet) : null;
    },
  };
}
