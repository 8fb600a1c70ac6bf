import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Host } from '../../shared/host';
import { parseProcessId, type ProcessIdentity } from '../../shared/process';
import type { Clock } from '../base/clock';
import { until } from '../base/waiting';
import { listsNode } from '../config/inventory/host-match';
import type { Policy } from '../config/policy/policy';
import type { NodeSnapshot, Process } from '../node/model/snapshot';
import type { Transport } from '../node/transport/transport';
import { createSchedulers } from '../schedulers/create-schedulers';
import type { ReachableNode, Schedulers, SchedulersOptions } from '../schedulers/schedulers';
import type { Fleet, FleetEvents, FleetNode } from './fleet';
import { isKnownHost } from './known-hosts';
import { SameMachines } from './same-machines';
import { detectWakes } from './wake-detector';
import { type NodeDependencies, ReconnectingNode } from './watch/reconnecting-node';

export type FleetOptions = Pick<SchedulersOptions, 'remembered' | 'remember'> &
  Omit<
    NodeDependencies,
    | 'events'
    | 'schedulers'
    | 'backgroundIntervalMs'
    | 'identified'
    | 'otherNamesOf'
    | 'isKnownHost'
    | 'groupsOf'
  > & {
    /** What other clusters of the data folder call the same machine. */
    namesElsewhere(snapshot: NodeSnapshot): readonly string[];
    /** Called once the nodes have connected, before verdicts are waited for. It may change the policy. */
    onConnected(): Promise<void>;
  };

/** About what half a core can take in. */
const MAX_FRAMES_PER_SECOND = 500;
const MAX_BACKGROUND_INTERVAL_MS = 60_000;
const SCHEDULER_SEARCH_MS = 20_000;
const REGROUP_MS = 100;

const reachedAlike = (a: Host, b: Host): boolean =>
  isDeepStrictEqual({ ...a, groups: [] }, { ...b, groups: [] });

export class LiveFleet implements Fleet, NodeDependencies {
  readonly events = new EventEmitter<FleetEvents>().setMaxListeners(0);
  readonly schedulers: Schedulers;
  readonly transport: Transport;
  readonly clock: Clock;
  readonly intervalMs: number;
  readonly probesSudo: boolean;
  readonly lifetime: FleetOptions['lifetime'];
  readonly overruns: FleetOptions['overruns'];
  policy: Policy;
  nodes = new Map<string, ReconnectingNode>();

  private hosts: readonly Host[] = [];
  /** Without the aliases. */
  private watchedHosts: readonly Host[] = [];
  private readonly sameMachines = new SameMachines();
  private regrouping: NodeJS.Timeout | undefined;
  private closed = false;
  private readonly stopDetectingWakes: () => void;

  constructor(private readonly options: FleetOptions) {
    const { clock, transport, remembered, remember } = options;
    this.transport = transport;
    this.clock = clock;
    this.policy = options.policy;
    this.intervalMs = options.intervalMs;
    this.probesSudo = options.probesSudo;
    this.lifetime = options.lifetime;
    this.overruns = options.overruns;
    this.schedulers = createSchedulers({
      clock,
      transport,
      remembered,
      remember,
      policy: () => this.policy,
      hosts: () => this.watchedHosts,
      liveNodes: () => this.liveNodes(),
      onAnswer: () => {
        for (const node of this.nodes.values()) node.sampleSoon(true);
        this.events.emit('schedulerAnswer');
      },
    });
    this.events.on('state', ({ state, host }) => {
      const node = this.nodes.get(host.name);
      // Its other names may still be reachable, or lead to another machine by now.
      if (state === 'offline' && node && this.sameMachines.separate(node)) this.regroupSoon();
    });
    this.stopDetectingWakes = detectWakes(clock, (cause, affects) => {
      const affected = [...this.nodes.values()].filter(({ connection }) => affects(connection));
      if (affected.length > 0) this.schedulers.distrust();
      for (const node of affected) node.doubt(cause);
    });
  }

  get backgroundIntervalMs(): number {
    const affordable = (1000 * this.nodes.size) / MAX_FRAMES_PER_SECOND;
    return Math.max(this.intervalMs, Math.min(affordable, MAX_BACKGROUND_INTERVAL_MS));
  }

  /** Nodes that are reached as before keep their links. */
  setHosts(hosts: readonly Host[]): void {
    const previous = this.nodes;
    this.hosts = hosts;
    this.watchedHosts = this.sameMachines.withoutAliases(hosts, reachedAlike);
    this.nodes = new Map();
    for (const host of this.watchedHosts) {
      const known = previous.get(host.name);
      const node = known && reachedAlike(known.host, host) ? known : new ReconnectingNode(host, this);
      node.host = host;
      this.nodes.set(host.name, node);
    }
    for (const [name, node] of previous) {
      if (this.nodes.get(name) === node) continue;
      this.remove(node);
    }
    this.schedulers.reconfigure();
  }

  setPolicy(policy: Policy): void {
    this.policy = policy;
    this.schedulers.reconfigure();
    this.events.emit('policy');
    for (const node of this.nodes.values()) node.sampleSoon();
  }

  identified(node: ReconnectingNode): void {
    const alias = this.sameMachines.join(node, this.hosts);
    if (!alias) return;
    this.nodes.delete(alias.host.name);
    this.remove(alias);
    this.regroupSoon();
  }

  otherNamesOf(name: string, snapshot: NodeSnapshot | null): string[] {
    const node = this.nodes.get(name);
    const elsewhere = snapshot ? this.options.namesElsewhere(snapshot) : [];
    const own = node ? [node.host.address, ...node.aliases] : [];
    return [...own, ...elsewhere.filter((other) => !this.nodes.has(other))];
  }

  groupsOf(name: string): readonly string[] {
    return this.nodes.get(name)?.host.groups ?? [];
  }

  isKnownHost(name: string): boolean {
    return isKnownHost(this, name);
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
    if (!identity || node?.snapshot?.facts.bootId !== identity.bootId) return null;
    const process = node.snapshot.processes.get(identity.pid);
    return process?.startTicks === identity.startTicks ? { node, process } : null;
  }

  reconnect(): void {
    this.transport.retry();
    for (const node of this.nodes.values()) node.retryNow();
  }

  async connected(limitMs?: number): Promise<void> {
    // The nodes of the moment, as one that leaves the inventory never stops connecting.
    await until(
      () => this.closed || [...this.nodes.values()].every(({ state }) => state !== 'connecting'),
      limitMs,
    );
    if (!this.closed) await this.options.onConnected();
  }

  async settle(): Promise<void> {
    const { hosts } = this;
    await this.connected();
    if (this.liveNodes().length > 0) {
      await until(() => this.closed || this.schedulers.mode() !== 'searching', SCHEDULER_SEARCH_MS);
      await this.schedulers.askNow();
    }
    // The scheduler's answer may have brought its list of nodes.
    if (this.hosts !== hosts && !this.closed) return this.settle();
    await Promise.all([...this.nodes.values()].map((node) => node.settle()));
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.regrouping);
    this.stopDetectingWakes();
    this.schedulers.close();
    for (const node of this.nodes.values()) node.close();
  }

  private remove(node: ReconnectingNode): void {
    node.close();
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

  private liveNodes(): ReachableNode[] {
    return [...this.nodes.values()].flatMap(({ host, state, connection, snapshot }) =>
      state === 'live' && connection && snapshot ? [{ host, connection, snapshot }] : [],
    );
  }
}
