import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../../shared/group-by';
import type { Host } from '../../../shared/host';
import type { Ask } from '../../../shared/prompt';
import { abortable } from '../../base/abortable';
import { type Remote, unawaited } from '../../base/rpc';
import { plainPolicyOf } from '../../config/policy/plain-policy';
import type { Policy } from '../../config/policy/policy';
import type { Connection } from '../../node/transport/transport';
import type { Fleet } from '../fleet';
import type { KnownHosts } from '../known-hosts';
import {
  type CoordinatorApi,
  type Introduction,
  MAX_BACKGROUND_INTERVAL_MS,
  type NodeUpdate,
  type ShardApi,
  type ShardSettings,
} from '../shard/protocol';
import { EvidenceSender } from './evidence-sender';
import type { PublishedNode } from './published-node';
import type { ShardLink } from './shard-link';
import { ShardPool, type ShardSlot, type ShardThreads } from './shard-pool';

export interface ShardsOptions {
  settings: Omit<ShardSettings, 'isFirst'>;
  threads: ShardThreads;
  ask: Ask;
  notify(key: string, message: string | null): void;
}

interface FleetState extends Pick<Fleet, 'events' | 'schedulers'> {
  readonly nodes: ReadonlyMap<string, PublishedNode>;
  readonly policy: Policy;
  readonly policySerial: number;
  readonly knownHosts: KnownHosts;
  otherNamesOf(node: PublishedNode): string[];
}

interface NodeListener {
  update(node: PublishedNode, update: NodeUpdate): void;
  introduce(node: PublishedNode, introduction: Introduction): ReturnType<CoordinatorApi['introduce']>;
}

/** What one shard takes in with about half a core. */
const FRAMES_PER_SECOND = 1000;
const LOSS_SHOWN_MS = 600_000;

/** Keeps each shard told of its nodes and of what their verdicts rest on, through restarts. */
export class Shards {
  readonly evidence: EvidenceSender;
  backgroundIntervalMs: number;
  private readonly pool: ShardPool;
  private byId = new Map<number, PublishedNode>();
  private readonly sentHosts = new WeakMap<ShardLink, { hosts: KnownHosts; size: number }>();
  private lossShown: NodeJS.Timeout | undefined;

  constructor(
    private readonly options: ShardsOptions,
    private readonly fleet: FleetState,
    listener: NodeListener,
  ) {
    this.backgroundIntervalMs = options.settings.intervalMs;
    this.evidence = new EvidenceSender(
      () => fleet.schedulers,
      () => fleet.nodes.values(),
    );
    this.pool = new ShardPool(options.threads, {
      ask: options.ask,
      update: (updates) => {
        for (const update of updates) {
          const node = this.byId.get(update.id);
          if (node) listener.update(node, update);
        }
      },
      introduce: (id, introduction) => {
        const node = this.byId.get(id);
        return node ? listener.introduce(node, introduction) : Promise.reject(new Error('closed'));
      },
      needsFirstShard: () => this.moveAllToFirst(),
      onStarted: (slot) => this.start(slot),
      onLate: (slot) => this.announce(this.nodesIn(slot)),
      onEnded: (slot, cause) => this.lose(slot, cause),
    });
  }

  get count(): number {
    return this.pool.slots.length;
  }

  growFor(nodeCount: number): void {
    this.pool.growFor(nodeCount);
  }

  takeSlot(): ShardSlot {
    return this.pool.takeSlot();
  }

  /** Its shard lets go of it with the next `assignAll`. */
  release(node: PublishedNode): void {
    node.slot.nodeCount--;
    this.byId.delete(node.id);
  }

  assignAll(): void {
    this.byId = new Map([...this.fleet.nodes.values()].map((node) => [node.id, node]));
    const affordable =
      (1000 * Math.max(...this.pool.slots.map(({ nodeCount }) => nodeCount))) / FRAMES_PER_SECOND;
    this.backgroundIntervalMs = Math.max(
      this.options.settings.intervalMs,
      Math.min(affordable, MAX_BACKGROUND_INTERVAL_MS),
    );
    for (const slot of this.pool.slots) this.assign(slot);
  }

  sendPolicy(): void {
    const { policy, policySerial, nodes } = this.fleet;
    this.sendNames([]);
    this.evidence.send([...nodes.values()]);
    for (const { link } of this.pool.slots)
      unawaited(link?.remote.setPolicy(plainPolicyOf(policy), policySerial));
  }

  /** Those of these nodes, and the cluster's if the policy has a list of hosts to compare with them. */
  sendNames(nodes: Iterable<PublishedNode>): void {
    for (const node of nodes) {
      const names = this.fleet.otherNamesOf(node);
      if (isDeepStrictEqual(names, node.sentNames)) continue;
      node.sentNames = names;
      unawaited(node.slot.link?.remote.setOtherNames(node.id, names));
    }
    if (!this.fleet.policy.entries.some(({ kind }) => kind === 'host')) return;
    const hosts = this.fleet.knownHosts;
    for (const { link } of this.pool.slots) {
      const sent = link && this.sentHosts.get(link);
      if (!link || (sent?.hosts === hosts && sent.size === hosts.names.size)) continue;
      this.sentHosts.set(link, { hosts, size: hosts.names.size });
      unawaited(link.remote.setKnownHosts(hosts.names));
    }
  }

  doubt(nodes: readonly PublishedNode[], cause: string): void {
    const live = nodes.filter(({ state }) => state === 'live');
    for (const node of live) node.doubt(cause);
    this.evidence.send([...this.fleet.nodes.values()]);
    for (const [{ link }, members] of groupBy(nodes, ({ slot }) => slot))
      unawaited(
        link?.remote.doubt(
          members.map(({ id }) => id),
          cause,
        ),
      );
    this.announce(live);
  }

  /** Leaves out the shards that do not answer. */
  async callAll<Value>(request: (shard: Remote<ShardApi>) => Promise<Value>): Promise<Value[]> {
    const answers = this.pool.slots.map(async ({ link }): Promise<Value[]> => {
      try {
        return link ? [await link.call(request)] : [];
      } catch (error) {
        if (link?.isAnswering) throw error;
        return [];
      }
    });
    return (await Promise.all(answers)).flat();
  }

  /** Through the first shard, which holds the secrets and the bastions. */
  async connect(host: Host, signal: AbortSignal): Promise<Connection> {
    const link = this.pool.slots[0]?.link;
    if (!link) throw new Error('the thread that holds the connections was lost');
    const connecting = link.remote.connect(host).then((id) => link.connections.connection(id, null));
    return abortable(connecting, signal, (late) => late.close());
  }

  close(): Promise<void> {
    clearTimeout(this.lossShown);
    this.byId.clear();
    return this.pool.close();
  }

  private nodesIn(slot: ShardSlot): PublishedNode[] {
    return [...this.fleet.nodes.values()].filter((node) => node.slot === slot);
  }

  private announce(nodes: readonly PublishedNode[]): void {
    for (const node of nodes) this.fleet.events.emit('state', node);
  }

  private start(slot: ShardSlot): void {
    const { policy, policySerial } = this.fleet;
    const settings = { ...this.options.settings, isFirst: slot.index === 0 };
    unawaited(slot.link?.remote.start(settings, plainPolicyOf(policy), policySerial));
    if (slot.nodeCount > 0) this.assign(slot);
  }

  private assign(slot: ShardSlot): void {
    const { nodes } = this.fleet;
    const assignments = [...nodes.values()].flatMap((node, order) =>
      node.slot === slot ? [node.assignment(order)] : [],
    );
    const cluster = { nodeCount: nodes.size, backgroundIntervalMs: this.backgroundIntervalMs };
    unawaited(slot.link?.remote.setNodes(assignments, cluster));
    this.sendNames([]);
  }

  private lose(slot: ShardSlot, cause: string): void {
    const nodes = this.nodesIn(slot);
    for (const node of nodes) node.loseShard(`the thread that watches it is being restarted: ${cause}`);
    this.announce(nodes);
    this.options.notify('shard', `A thread that watches nodes was restarted: ${cause}`);
    clearTimeout(this.lossShown);
    this.lossShown = setTimeout(() => this.options.notify('shard', null), LOSS_SHOWN_MS).unref();
  }

  private moveAllToFirst(): void {
    const moved = [...this.fleet.nodes.values()].filter(({ slot }) => slot.index > 0);
    if (this.count === 1) return;
    this.pool.keepOnlyFirst();
    const live = moved.filter(({ state }) => state === 'live');
    for (const node of moved) node.moveTo(this.pool.takeSlot());
    this.assignAll();
    this.announce(live);
  }
}
