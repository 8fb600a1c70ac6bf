import { BatchSystem, type ScheduledNode } from './batch-system';
import { planNodes } from './layout';
import { Random } from './random';
import { RogueScenarios } from './rogue-scenarios';
import { SimulatedNode, type Crowding } from './simulated-node';

export interface ClusterOptions extends Crowding {
  nodes: number;
  seed: number;
  /** The share of nodes that cannot be reached. */
  offlineShare: number;
  /** Rogues at the start, per node. Any share above 0 gives at least three. */
  rogueShare: number;
  /** Wall-clock milliseconds. */
  now: () => number;
}

const SCHEDULING_PERIOD_MS = 1000;

/** The whole simulation. It has no timer: time passes when a node or the scheduler is asked something. */
export class SimulatedCluster {
  readonly plans: ReadonlyMap<string, ScheduledNode>;
  readonly now: () => number;
  readonly startedAt: number;
  private readonly batch: BatchSystem;
  private readonly rogueScenarios: RogueScenarios;
  private readonly nodes = new Map<ScheduledNode, SimulatedNode>();
  private scheduledAt: number;

  constructor(private readonly options: ClusterOptions) {
    const random = new Random(options.seed);
    this.now = options.now;
    this.startedAt = this.scheduledAt = options.now();
    this.batch = new BatchSystem(planNodes(options.nodes, options.offlineShare), random, this.startedAt);
    this.rogueScenarios = new RogueScenarios(this.batch, random, options.rogueShare, this.startedAt);
    this.plans = new Map(this.batch.nodes.map((node) => [node.name, node]));
  }

  /** The scheduler as it is now. */
  scheduler(): BatchSystem {
    const now = this.now();
    if (now - this.scheduledAt >= SCHEDULING_PERIOD_MS) {
      this.scheduledAt = now;
      this.batch.advance(now);
      this.rogueScenarios.advance(now);
    }
    return this.batch;
  }

  /** The node as it is now. */
  node(plan: ScheduledNode): SimulatedNode {
    const { nodes } = this.scheduler();
    const now = this.now();
    const node =
      this.nodes.get(plan) ??
      new SimulatedNode(plan, this.options, new Random(this.options.seed + nodes.indexOf(plan)), now);
    this.nodes.set(plan, node);
    node.catchUp(this.rogueScenarios.on(plan, now), now);
    return node;
  }
}
