import { z } from 'zod';
import type { ContainerView } from '../container';
import type { Holdings, NodeState, NodeSummary } from '../node';
import type { Job, NodeReport, SchedulerMode, SchedulerStatus } from '../scheduler';
import type { Verdict } from '../verdict';
import { route } from './route';

export interface FleetSummary {
  nodeCount: number;
  states: Record<NodeState, number>;
  partlyVisible: number;
  counts: Record<Verdict, number>;
  undecided: number;
  nodesWithRogues: number;
  rogueHoldings: Holdings;
  schedulerMode: SchedulerMode;
  schedulers: SchedulerStatus[];
  /** Login accounts other than root whose processes are exempt; "all clear" names them. */
  exemptSelf: string[];
  intervalMs: number;
  /** Longer than `intervalMs` where the fleet is too large: the pace of nodes that nobody is looking at. */
  backgroundIntervalMs: number;
  /** Where it covers several clusters. The figures above are those of the ones in reach. */
  clusters?: ClusterSummary[];
}

export interface ClusterSummary {
  name: string;
  simulated: boolean;
  /** Null while it is out of reach. */
  summary: FleetSummary | null;
  error: string | null;
}

export interface ContainerPoint {
  at: number;
  cpuPercent: number | null;
  memoryBytes: number | null;
}

export interface NodeDetail {
  summary: NodeSummary;
  report: NodeReport | null;
  jobs: Job[];
  /** `recent` holds one point a frame since the node was opened; older points come from history. */
  containers: (ContainerView & { recent: ContainerPoint[] })[];
}

export const fleetRoutes = {
  'fleet.summary': route('query', z.object({})).returns<FleetSummary>(),
  'fleet.nodes': route('query', z.object({})).returns<NodeSummary[]>(),
  // Asking for a node also keeps it sampled at the full rate.
  'fleet.node': route('query', z.object({ name: z.string() })).returns<NodeDetail | null>(),
  // Until no node is connecting, or until each has verdicts that rest on a fresh scheduler answer. `gaps` says which
  // nodes and schedulers could not be read in full, and why.
  'fleet.wait': route(
    'query',
    z.object({
      until: z.enum(['connected', 'judged']).default('judged'),
      seconds: z.number().positive().max(86_400).optional(),
    }),
  ).returns<{ timedOut: boolean; gaps: string[] }>(),
  'fleet.reconnect': route('setting', z.object({})).returns<null>(),
};
