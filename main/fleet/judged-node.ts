import type { Host } from '../../shared/host';
import type { NodeState } from '../../shared/node';
import { parseProcessId, type ProcessView } from '../../shared/process';
import type { Judgement } from '../../shared/verdict';
import type { Policy } from '../config/policy/policy';
import type { Masker } from '../config/policy/secret-patterns';
import type { NodeSnapshot, Process } from '../node/model/snapshot';

/** A node with its verdicts: in a shard the node itself, and in the coordinator what its shard has published. */
export interface JudgedNode {
  readonly host: Host;
  /** Every name that it goes by, for `listsNode`. Its own is among them once it has answered. */
  readonly names: readonly string[];
  readonly state: NodeState;
  /** Why it is not live; a `ConnectionError` where the transport failed. */
  readonly failure: Error | null;
  /** Kept while stale, null while offline. */
  readonly snapshot: NodeSnapshot | null;
  readonly judgements: ReadonlyMap<Process, Judgement>;
  readonly rogues: readonly Process[];
  /** The `unknown` processes that are so for another reason than their youth. */
  readonly undecided: number;
  readonly suggestedLoginNode: boolean;
  idOf(process: Process): string;
  /** The secrets in its command line are masked, so that it may be stored and sent. */
  view(process: Process): ProcessView;
  readonly mask: Masker;
  /** What the current frame's verdicts would be under another policy. Null if that cannot be told from here. */
  judgeUnder(policy: Policy): ReadonlyMap<Process, Judgement> | null;
}

/** The process with this id, whatever name the id has for the node. */
export function processOn({ snapshot }: JudgedNode, id: string): Process | null {
  const identity = parseProcessId(id);
  if (!identity || snapshot?.facts.bootId !== identity.bootId) return null;
  const process = snapshot.processes.get(identity.pid);
  return process?.startTicks === identity.startTicks ? process : null;
}
