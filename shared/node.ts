import type { FigureValues, NODE_FIGURES } from './figures';
import type { Finding } from './finding';
import type { InCluster } from './in-cluster';
import type { Verdict } from './verdict';

export type NodeState = 'connecting' | 'live' | 'stale' | 'offline';

/** How signals reach other users' processes. With `none` the node is view-only; null is not yet known. */
export type Privilege = 'root' | 'sudo' | 'none' | null;

export type NodeUsage = FigureValues<typeof NODE_FIGURES>;

export interface Holdings {
  cpuPercent: number;
  cpuSeconds: number;
  rssBytes: number;
  gpus: number;
}

export interface NodeSummary extends InCluster {
  name: string;
  /** The inventory's other names for this machine. */
  aliases: string[];
  groups: string[];
  rack: string | null;
  partitions: string[];
  state: NodeState;
  /** The scheduler's reason, which may be empty, while it starts no jobs there. Else null. */
  drainReason: string | null;
  /** Why the node is not live. */
  error: string | null;
  /** Why some of its processes cannot be seen, such as hidepid. Such a node is never "all clear". */
  partlyVisible: string | null;
  privilege: Privilege;
  /** It runs a scheduler's controller too, and the policy does not say whether it is a login node. */
  suggestedLoginNode: boolean;
  /** Wall-clock milliseconds of the last frame. */
  sampledAt: number | null;
  usage: NodeUsage | null;
  /** Why it is slow. Absent where nothing was found. */
  findings?: Finding[] | undefined;
  counts: Record<Verdict, number>;
  /** The `unknown` processes that are so for another reason than their youth. */
  undecided: number;
  rogueHoldings: Holdings;
}
