import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Host } from '../../shared/host';
import { parseProcessId } from '../../shared/process';
import type { Clock } from '../clock';
import type { Process } from '../model/snapshot';
import type { Policy } from '../policy/policy';
import { createSchedulers } from '../schedulers/create-schedulers';
import type { ReachableNode, Schedulers, SchedulersOptions } from '../schedulers/schedulers';
import type { Transport } from '../transport/transport';
import type { Fleet, FleetEvents, FleetNode } from './fleet';
import { until } from './until';
import { detectWakes } from './wake-detector';
import { type NodeSurroundings, WatchedNode } from './watched-node';

export type FleetOptions = Pick<SchedulersOptions, 'remembered' | 'remember'> &
  Omit<NodeSurroundings, 'events' | 'schedulers' | 'backgroundIntervalMs'>;

/** About what half a core can take in. */
const MAX_FRAMES_PER_SECOND = 500;
const MAX_BACKGROUND_INTERVAL_MS = 60_000;
const SCHEDULER_SEARCH_MS = 20_000;

const reachedAlike = (a: Host, b: Host): boolean =>
  isDeepStrictEqual({ ...a, groups: [] }, { ...b, groups: [] });

export class LiveFleet implements Fleet, NodeSurroundings {
  readonly events = new EventEmitter<FleetEvents>().setMaxListeners(0);
  readonly schedulers: Schedulers;
  readonly transport: Transport;
  readonly clock: Clock;
  readonly intervalMs: number;
  readonly probesSudo: boolean;
  readonly lifetime: FleetOptions['lifetime'];
  readonly overruns: FleetOptions['overruns'];
  policy: Policy;
  nodes = new Map<string, WatchedNode>();

  private hosts: readonly Host[] = [];
  private closed = false;
  private readonly stopDetectingWakes: () => void;

  constructor(options: FleetOptions) {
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
      hosts: () => this.hosts,
      liveNodes: () => this.liveNodes(),
      onAnswer: () => {
        for (const node of this.nodes.values()) node.sampleSoon(true);
        this.events.emit('schedulerAnswer');
      },
    });
    this.stopDetectingWakes = detectWakes(clock, (cause) => {
      this.schedulers.distrust();
      for (const node of this.nodes.values()) node.doubt(cause);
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
    this.nodes = new Map();
    for (const host of hosts) {
      const known = previous.get(host.name);
      const node = known && reachedAlike(known.host, host) ? known : new WatchedNode(host, this);
      node.host = host;
      this.nodes.set(host.name, node);
    }
    for (const [name, node] of previous) {
      if (this.nodes.get(name) === node) continue;
      node.close();
      this.events.emit('removed', node);
    }
    this.schedulers.reconfigure();
  }

  setPolicy(policy: Policy): void {
    this.policy = policy;
    this.schedulers.reconfigure();
    this.events.emit('policy');
    for (const node of this.nodes.values()) node.sampleSoon();
  }

  find(id: string): { node: FleetNode; process: Process } | null {
    const identity = parseProcessId(id);
    const node = identity && this.nodes.get(identity.host);
    const process = node?.snapshot?.processes.get(identity?.pid ?? 0);
    return node && process && node.idOf(process) === id ? { node, process } : null;
  }

  reconnect(): void {
    this.transport.retry();
    for (const node of this.nodes.values()) node.retryNow();
  }

  async settle(): Promise<void> {
    const { hosts } = this;
    const nodes = [...this.nodes.values()];
    await until(() => this.closed || nodes.every(({ state }) => state !== 'connecting'));
    if (this.liveNodes().length > 0) {
      await until(() => this.closed || this.schedulers.mode() !== 'searching', SCHEDULER_SEARCH_MS);
      await this.schedulers.askNow();
    }
    // The scheduler's answer may have brought its list of nodes.
    if (this.hosts !== hosts && !this.closed) return this.settle();
    await Promise.all(nodes.map((node) => node.settle()));
  }

  close(): void {
    this.closed = true;
    this.stopDetectingWakes();
    this.schedulers.close();
    for (const node of this.nodes.values()) node.close();
  }

  private liveNodes(): ReachableNode[] {
    return [...this.nodes.values()].flatMap(({ host, state, connection, snapshot }) =>
      state === 'live' && connection && snapshot ? [{ host, connection, snapshot }] : [],
    );
  }
}
