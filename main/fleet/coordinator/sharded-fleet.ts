import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Host } from '../../../shared/host';
import { parseProcessId, type ProcessIdentity } from '../../../shared/process';
import type { Clock } from '../../base/clock';
import { until } from '../../base/waiting';
import { listsNode } from '../../config/inventory/host-match';
import type { Policy } from '../../config/policy/policy';
import type { BootTimes, Process } from '../../node/model/snapshot';
import { AdapterThread } from '../../schedulers/adapter-thread';
import { createSchedulers } from '../../schedulers/create-schedulers';
import type { ReachableNode, Schedulers, SchedulersOptions } from '../../schedulers/schedulers';
import type { Fleet, FleetEvents, FleetNode } from '../fleet';
import { processOn } from '../judged-node';
import { KnownHosts } from '../known-hosts';
import type { ShardQuery } from '../shard-query';
import type { CoordinatorApi, Introduction, NodeUpdate } from '../shard/protocol';
import type { LoginOverruns } from './login-overruns';
import { PublishedNode } from './published-node';
import { SameMachines } from './same-machines';
import { Shards, type ShardsOptions } from './shards';
import { detectWakes } from './wake-detector';

export interface FleetOptions extends Pick<SchedulersOptions, 'remembered' | 'remember'>, ShardsOptions {
  clock: Clock;
  policy: Policy;
  overruns: LoginOverruns;
  /** What other clusters of the data folder call the same machine. */
  machines: { readonly revision: number; namesElsewhere(boot: BootTimes): readonly string[] };
  /** Called once the nodes have connected, before verdicts are waited for. It may change the policy. */
  onConnected(): Promise<void>;
}

const SCHEDULER_SEARCH_MS = 20_000;
const REGROUP_MS = 100;
const INFORM_EVERY_MS = 1000;
const NO_OVERRUNS: ReadonlyMap<number, number> = new Map();

const reachedAlike = (a: Host, b: Host): boolean =>
  isDeepStrictEqual({ ...a, groups: [] }, { ...b, groups: [] });

/** The coordinator's side of a cluster's nodes: the schedulers, the policy, and what the shards have published. */
export class ShardedFleet implements Fleet {
  readonly events = new EventEmitter<FleetEvents>().setMaxListeners(0);
  readonly schedulers: Schedulers;
  readonly clock: Clock;
  readonly intervalMs: number;
  readonly lifetime: 'once' | 'standing';
  policy: Policy;
  policySerial = 1;
  nodes = new Map<string, PublishedNode>();

  private hosts: readonly Host[] = [];
  /** Without the aliases. */
  private watchedHosts: readonly Host[] = [];
  private readonly shards: Shards;
  private readonly adapters: AdapterThread;
  private readonly sameMachines = new SameMachines();
  private known: KnownHosts | null = null;
  private nodeIds = 0;
  private namesRevision = 0;
  /** What the schedulers' evidence last rested on, besides their answers. Null after any other change. */
  private informedOf: string | null = null;
  private regrouping: NodeJS.Timeout | undefined;
  private closed = false;
  private readonly stopDetectingWakes: () => void;
  /** An answer also ages without an event. */
  private readonly informing = setInterval(() => this.informIfChanged(), INFORM_EVERY_MS).unref();

  constructor(private readonly options: FleetOptions) {
    const { clock, remembered, remember } = options;
    ({ clock: this.clock, policy: this.policy } = options);
    ({ intervalMs: this.intervalMs, lifetime: this.lifetime } = options.settings);
    this.shards = new Shards(options, this, {
      update: (node, update) => this.accept(node, update),
      introduce: (node, introduction) => this.introduce(node, introduction),
    });
    const { threads } = options;
    this.adapters = new AdapterThread(
      () => threads.startAdapters(),
      () => threads.maxWorkers > 0 && this.nodes.size >= threads.nodesPerWorker,
    );
    this.schedulers = createSchedulers({
      createAdapter: this.adapters.createAdapter,
      clock,
      remembered,
      remember,
      transport: { connect: (host, signal) => this.shards.connect(host, signal) },
      policy: () => this.policy,
      hosts: () => this.watchedHosts,
      liveNodes: () => [...this.nodes.values()].flatMap((node) => reachable(node) ?? []),
      onAnswer: () => {
        this.known?.add(this.schedulersNames());
        void this.informAll();
        this.events.emit('schedulerAnswer');
      },
    });
    this.stopDetectingWakes = detectWakes(clock, (cause, affects) => {
      const affected = [...this.nodes.values()].filter(({ connection }) => affects(connection));
      if (affected.length === 0) return;
      this.schedulers.distrust();
      this.shards.doubt(affected, cause);
    });
  }

  get backgroundIntervalMs(): number {
    return this.shards.backgroundIntervalMs;
  }

  get knownHosts(): KnownHosts {
    return (this.known ??= new KnownHosts([
      ...[...this.nodes.values()].flatMap(({ names }) => names),
      ...this.schedulersNames(),
    ]));
  }

  /** Nodes that are reached as before keep their links. */
  setHosts(hosts: readonly Host[]): void {
    if (this.closed) return;
    const previous = this.nodes;
    this.hosts = hosts;
    this.watchedHosts = this.sameMachines.withoutAliases(hosts, reachedAlike);
    this.shards.growFor(this.watchedHosts.length);
    this.nodes = new Map();
    for (const host of this.watchedHosts) {
      const known = previous.get(host.name);
      const isKept = known && reachedAlike(known.host, host);
      const node = isKept ? known : new PublishedNode(++this.nodeIds, host, this.shards.takeSlot(), this);
      node.host = host;
      this.nodes.set(host.name, node);
    }
    for (const [name, node] of previous) if (this.nodes.get(name) !== node) this.remove(node);
    this.known = null;
    this.schedulers.reconfigure();
    this.shards.assignAll();
    void this.informAll();
  }

  setPolicy(policy: Policy): void {
    this.policy = policy;
    this.policySerial++;
    this.schedulers.reconfigure();
    this.shards.sendPolicy();
    this.events.emit('policy');
  }

  otherNamesOf({ host, aliases, boot }: PublishedNode): string[] {
    const elsewhere = boot ? this.options.machines.namesElsewhere(boot) : [];
    return [host.address, ...aliases, ...elsewhere.filter((other) => !this.nodes.has(other))];
  }

  inform(node: PublishedNode): void {
    this.shards.sendNames([node]);
    this.shards.evidence.send([node]);
  }

  isKnownHost(name: string): boolean {
    return this.knownHosts.has(name);
  }

  nodeOf({ host, bootId }: Pick<ProcessIdentity, 'host' | 'bootId'>): FleetNode | null {
    const named = this.nodes.get(host);
    if (named?.snapshot?.facts.bootId === bootId) return named;
    // Containers share a boot id, so the name must fit too.
    const spelling = new Set([host]);
    return this.sameMachines.booted(bootId).find(({ names }) => listsNode(spelling, names)) ?? named ?? null;
  }

  find(id: string): { node: FleetNode; process: Process } | null {
    const identity = parseProcessId(id);
    const node = identity && this.nodeOf(identity);
    const process = node && processOn(node, id);
    return process && { node, process };
  }

  ask<Input, Output>(query: ShardQuery<Input, Output>, input: Input): Promise<Output[]> {
    return this.shards.callAll((shard) => shard.ask(query.name, input) as Promise<Output>);
  }

  async askEvery<Input, Output>(query: ShardQuery<Input, Output>, input: Input): Promise<Output[]> {
    const answers = await this.ask(query, input);
    if (answers.length < this.shards.count)
      throw new Error('Some nodes are being taken up again; try again in a moment');
    return answers;
  }

  async reconnect(): Promise<void> {
    await this.shards.callAll((shard) => shard.reconnect());
  }

  async connected(limitMs?: number): Promise<void> {
    // The nodes of the moment, as one that leaves the inventory never stops connecting.
    let awaited: PublishedNode | undefined;
    const isAwaited = (node: PublishedNode): boolean =>
      node.state === 'connecting' && this.nodes.get(node.host.name) === node;
    await until(() => {
      if (!awaited || !isAwaited(awaited)) awaited = [...this.nodes.values()].findLast(isAwaited);
      return this.closed || !awaited;
    }, limitMs);
    if (!this.closed) await this.options.onConnected();
  }

  async settle(): Promise<void> {
    const { hosts } = this;
    await this.connected();
    if ([...this.nodes.values()].some(({ state }) => state === 'live')) {
      await until(() => this.closed || this.schedulers.mode() !== 'searching', SCHEDULER_SEARCH_MS);
      await this.schedulers.askNow();
    }
    // The scheduler's answer may have brought its list of nodes.
    if (this.hosts !== hosts && !this.closed) return this.settle();
    await this.informAll();
    await this.shards.callAll((shard) => shard.settle());
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.regrouping);
    clearInterval(this.informing);
    this.stopDetectingWakes();
    this.schedulers.close();
    await Promise.all([this.adapters.close(), this.shards.close()]);
  }

  private schedulersNames(): string[] {
    return this.schedulers.views().flatMap(({ nodes }) => nodes.map(({ name }) => name));
  }

  private informIfChanged(): void {
    const { schedulers, options } = this;
    const states = [
      schedulers.mode(),
      options.machines.revision,
      ...schedulers.views().map(({ status }) => status.state),
    ].join();
    if (states !== this.informedOf) void this.informAll();
    this.informedOf = states;
  }

  private informAll(): Promise<void> {
    const { revision } = this.options.machines;
    this.shards.sendNames(revision === this.namesRevision ? [] : this.nodes.values());
    this.namesRevision = revision;
    return this.shards.evidence.sendAll();
  }

  private async introduce(
    node: PublishedNode,
    introduction: Introduction,
  ): ReturnType<CoordinatorApi['introduce']> {
    node.boot = introduction;
    const twin = await this.sameMachines.findTwin(node, introduction);
    if (twin && [node, twin].every((each) => this.nodes.get(each.host.name) === each)) {
      const alias = this.sameMachines.join(node, twin, this.hosts);
      this.nodes.delete(alias.host.name);
      this.remove(alias);
      this.shards.sendNames(alias === node ? [twin] : []);
      this.regroupSoon();
    }
    this.known?.add(node.names);
    node.sentNames = this.otherNamesOf(node);
    const hasLoginNodes = this.policy.loginNodes.hosts.size > 0;
    const overLimitSince = hasLoginNodes
      ? this.options.overruns.recall(node.host.name)
      : new Map<number, number>();
    return { otherNames: node.sentNames, overLimitSince };
  }

  private accept(node: PublishedNode, update: NodeUpdate): void {
    const before = node.state;
    const reached = node.accept(update) && reachable(node);
    // Its other names may still be reachable, or lead to another machine by now.
    if (node.state === 'offline' && this.sameMachines.forget(node)) this.regroupSoon();
    if (node.state !== before || node.state === 'offline') this.events.emit('state', node);
    if (reached) {
      this.schedulers.noticeNode(reached);
      this.informedOf = null;
      this.shards.evidence.send([node]);
    }
    if (!update.frame) return;
    if (this.lifetime === 'standing')
      this.options.overruns.record(node.host.name, update.frame.overLimitSince ?? NO_OVERRUNS);
    this.events.emit('judged', node);
  }

  private remove(node: PublishedNode): void {
    this.shards.release(node);
    this.sameMachines.forget(node);
    this.events.emit('removed', node);
  }

  /** Once for many changes, as it costs a pass over the inventory. */
  private regroupSoon(): void {
    this.regrouping ??= setTimeout(() => {
      this.regrouping = undefined;
      this.setHosts(this.hosts);
    }, REGROUP_MS);
  }
}

function reachable(node: PublishedNode): ReachableNode | null {
  const { host, state, connection, frame } = node;
  if (state !== 'live' || !connection || !frame) return null;
  return { host, connection, signs: () => (node.frame ?? frame).link.signs };
}
