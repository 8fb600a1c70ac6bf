import { EventEmitter } from 'node:events';
import type { Clock } from '../../base/clock';
import type { Remote } from '../../base/rpc';
import type { Policy } from '../../config/policy/policy';
import type { NodeModel } from '../../node/model/node-model';
import type { SharedConnections } from '../../node/transport/shared-connections';
import type { Transport } from '../../node/transport/transport';
import type { ActiveJobs } from '../../schedulers/evidence';
import { KnownHosts } from '../known-hosts';
import type { LocalFleet, LocalNode } from '../shard-query';
import { type NodeDependencies, ReconnectingNode } from '../watch/reconnecting-node';
import { NodePublisher } from './node-publisher';
import { Outbox } from './outbox';
import {
  type Assignment,
  type CoordinatorApi,
  type EvidenceUpdate,
  MAX_BACKGROUND_INTERVAL_MS,
  type ShardSettings,
} from './protocol';

export interface ShardParts {
  settings: ShardSettings;
  clock: Clock;
  transport: Transport;
  connections: SharedConnections;
  coordinator: Remote<CoordinatorApi>;
}

const MANY_LOGINS = 20;
const MANY_LOGINS_MS = 2000;
const SLOWER_WHILE_LOGGING_IN = 6;

/** Owns some of a cluster's nodes: their connections, models and verdicts. */
export class Shard implements LocalFleet, NodeDependencies {
  readonly events = new EventEmitter<{ judged: [node: LocalNode]; removed: [node: LocalNode] }>();
  readonly outbox: Outbox;
  readonly clock: Clock;
  readonly transport: Transport;
  readonly intervalMs: number;
  readonly probesSudo: boolean;
  readonly lifetime: ShardSettings['lifetime'];
  nodes = new Map<string, ReconnectingNode>();
  publishers = new Map<number, NodePublisher>();
  nodeCount = 0;
  affordableIntervalMs: number;
  knownHosts = new KnownHosts();
  private recentLogins: number[] = [];
  private activeJobs = new Map<number, ActiveJobs | undefined>();

  constructor(
    private readonly parts: ShardParts,
    public policy: Policy,
    public policySerial: number,
  ) {
    ({ clock: this.clock, transport: this.transport } = parts);
    ({ intervalMs: this.intervalMs, probesSudo: this.probesSudo, lifetime: this.lifetime } = parts.settings);
    this.affordableIntervalMs = this.intervalMs;
    this.outbox = new Outbox((updates) => parts.coordinator.update(updates));
  }

  /** While a large fleet logs in, the nodes that are in already leave the time to those that are not. */
  get backgroundIntervalMs(): number {
    const { affordableIntervalMs, intervalMs, recentLogins } = this;
    const isLoggingIn =
      this.clock.monotonic() - (recentLogins.at(-MANY_LOGINS) ?? -Infinity) < MANY_LOGINS_MS;
    if (!isLoggingIn || affordableIntervalMs <= intervalMs) return affordableIntervalMs;
    return Math.max(
      affordableIntervalMs,
      Math.min(MAX_BACKGROUND_INTERVAL_MS, SLOWER_WHILE_LOGGING_IN * affordableIntervalMs),
    );
  }

  setPolicy(policy: Policy, serial: number): void {
    [this.policy, this.policySerial] = [policy, serial];
    for (const node of this.nodes.values()) node.sampleSoon();
  }

  setNodes(assignments: readonly Assignment[]): void {
    const previous = this.publishers;
    const kept = new Set(assignments.map(({ id }) => id));
    for (const [id, publisher] of previous) if (!kept.has(id)) this.remove(publisher);
    this.publishers = new Map();
    this.nodes = new Map();
    for (const { id, host, order, otherNames, ...rest } of assignments) {
      const publisher =
        previous.get(id) ??
        new NodePublisher(new ReconnectingNode(id, host, this), { id, ...rest }, (connection) =>
          this.parts.connections.share(connection),
        );
      Object.assign(publisher.node, { host, order, otherNames });
      this.publishers.set(id, publisher);
      this.nodes.set(host.name, publisher.node);
    }
  }

  setEvidence({ activeJobs, nodes }: EvidenceUpdate): void {
    this.activeJobs = new Map([...activeJobs].map(([id, jobs]) => [id, jobs ?? this.activeJobs.get(id)]));
    const activeJobsOf = (id: number): ActiveJobs => {
      const jobs = this.activeJobs.get(id);
      if (!jobs) throw new Error('the evidence names jobs that were never sent');
      return jobs;
    };
    for (const { id, serial, mode, answers, drained } of nodes) {
      const node = this.publishers.get(id)?.node;
      if (!node) continue;
      node.drained = drained;
      node.setEvidence({
        serial,
        mode,
        answers: answers.map((answer) => ({ ...answer, active: activeJobsOf(answer.active) })),
      });
    }
  }

  isKnownHost(name: string): boolean {
    return this.knownHosts.has(name);
  }

  introduce(id: number, model: NodeModel): ReturnType<CoordinatorApi['introduce']> {
    this.recentLogins = [...this.recentLogins.slice(1 - MANY_LOGINS), model.receivedAt];
    const { initStartSeconds, uptimeSeconds, sampledAt } = model;
    const { mounts: _, collectorPid, ...facts } = model.facts;
    return this.parts.coordinator.introduce(id, {
      facts,
      collectorPid,
      initStartSeconds,
      uptimeSeconds,
      sampledAt,
    });
  }

  onChange(node: ReconnectingNode, what: 'state' | 'verdicts' | 'details'): void {
    const publisher = this.publishers.get(node.id);
    if (!publisher) return;
    if (what === 'verdicts') this.events.emit('judged', node);
    // No lapse goes unreported, however short.
    if (what === 'state' && node.state !== 'live') void this.outbox.sendNow([publisher]);
    else this.outbox.sendSoon(publisher);
  }

  close(): Promise<void> {
    this.outbox.close();
    for (const node of this.nodes.values()) node.close();
    this.publishers.clear();
    return this.transport.close();
  }

  private remove(publisher: NodePublisher): void {
    publisher.node.close();
    this.outbox.forget(publisher);
    this.events.emit('removed', publisher.node);
  }
}
