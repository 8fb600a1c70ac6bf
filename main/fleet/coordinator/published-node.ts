import { isDeepStrictEqual } from 'node:util';
import type { Origin } from '../../../shared/contract/rogues';
import type { Host } from '../../../shared/host';
import type { NodeState, NodeSummary } from '../../../shared/node';
import type { ProcessView } from '../../../shared/process';
import { emptyCounts, type Judgement } from '../../../shared/verdict';
import type { Clock } from '../../base/clock';
import { type Remote, unawaited } from '../../base/rpc';
import type { Policy } from '../../config/policy/policy';
import { type Masker, maskerOf } from '../../config/policy/secret-patterns';
import { keyOf } from '../../node/model/process-keys';
import type { BootTimes, NodeSnapshot, Process } from '../../node/model/snapshot';
import { failureFromPlain } from '../../node/transport/plain-failure';
import type { Connection } from '../../node/transport/transport';
import { judge } from '../../rules/judge';
import type { SchedulerEvidence } from '../../schedulers/evidence';
import type { Schedulers } from '../../schedulers/schedulers';
import type { FleetNode, Wanted } from '../fleet';
import { processIdOf, processView } from '../node-views';
import type { NodeQuery } from '../shard-query';
import type { Assignment, NodeUpdate, ShardApi } from '../shard/protocol';
import { rogueHoldingsOf } from '../trees/rogue-holdings';
import { mayHaveLogin, originOf } from '../../rules/process-origin';
import { NOTHING_WANTED, PublishedFrame } from './published-frame';
import type { ShardSlot } from './shard-pool';

export interface PublishedNodeDependencies {
  readonly clock: Clock;
  readonly lifetime: 'once' | 'standing';
  readonly schedulers: Schedulers;
  readonly policy: Policy;
  readonly policySerial: number;
  isKnownHost(name: string): boolean;
  otherNamesOf(node: PublishedNode): string[];
  /** Tells the node's shard all that its verdicts rest on. */
  inform(node: PublishedNode): void;
}

const NO_JUDGEMENTS: ReadonlyMap<Process, Judgement> = new Map();
const LATE = new Error('the thread that watches it does not answer');
/** More answers than can come between a frame's request and its arrival. */
const EVIDENCE_KEPT = 64;

export class PublishedNode implements FleetNode {
  aliases: string[] = [];
  connection: Connection | null = null;
  frame: PublishedFrame | null = null;
  /** From the latest link, even before its first verdicts and after its end. */
  boot: BootTimes | null = null;
  sentEvidence: SchedulerEvidence | null = null;
  sentNames: readonly string[] = [];

  private published: { state: NodeState; failure: Error | null } = { state: 'connecting', failure: null };
  /** Outlives its link, so that a process that a caller still holds can be named. */
  private last: PublishedFrame | null = null;
  private readonly evidence = new Map<number, SchedulerEvidence>();
  private standing = NOTHING_WANTED;
  private holds = 0;
  private asked = { wanted: NOTHING_WANTED, shown: Promise.resolve() };

  constructor(
    readonly id: number,
    public host: Host,
    public slot: ShardSlot,
    private readonly dependencies: PublishedNodeDependencies,
  ) {}

  get state(): NodeState {
    return this.isLate ? 'stale' : this.published.state;
  }

  get failure(): Error | null {
    return this.isLate ? LATE : this.published.failure;
  }

  get names(): string[] {
    const own = this.boot ? [this.boot.facts.hostname] : [];
    return [this.host.name, ...own, ...this.dependencies.otherNamesOf(this)];
  }

  get snapshot(): NodeSnapshot | null {
    return this.frame?.snapshot ?? null;
  }

  get judgements(): ReadonlyMap<Process, Judgement> {
    return this.frame?.judgements ?? NO_JUDGEMENTS;
  }

  get rogues(): readonly Process[] {
    return this.frame?.rogues ?? [];
  }

  get undecided(): number {
    return this.frame?.update.undecided ?? 0;
  }

  get suggestedLoginNode(): boolean {
    return this.frame?.update.suggestedLoginNode ?? false;
  }

  get loginName(): string | null {
    return this.frame?.link.loginName ?? null;
  }

  summary(): NodeSummary {
    const { host, snapshot } = this;
    const report = this.dependencies.schedulers.reportFor(host.name);
    return {
      name: host.name,
      aliases: [...this.aliases],
      groups: host.groups,
      rack: report?.rack ?? null,
      partitions: report?.partitions ?? [],
      state: this.state,
      drainReason: report?.drained ? (report.health ?? '') : null,
      error: this.failure?.message ?? null,
      partlyVisible: snapshot?.facts.partlyVisible ?? null,
      privilege: snapshot?.privilege ?? null,
      suggestedLoginNode: this.suggestedLoginNode,
      sampledAt: snapshot?.sampledAt ?? null,
      usage: snapshot?.usage ?? null,
      ...(this.frame?.update.findings && { findings: this.frame.update.findings }),
      counts: this.frame?.update.counts ?? emptyCounts(),
      undecided: this.undecided,
      rogueHoldings: rogueHoldingsOf(this),
    };
  }

  idOf(process: Process): string {
    return processIdOf(this.host, this.lastSnapshot(), process);
  }

  get mask(): Masker {
    return maskerOf(this.dependencies.policy.secretPatterns);
  }

  view(process: Process): ProcessView {
    return processView(this, this.lastSnapshot(), process);
  }

  originOf(process: Process): Origin | null {
    const traced = this.frame?.update.excerpt?.origins.get(process.pid);
    if (traced !== undefined) return traced;
    const plain = originOf(process, this.lastSnapshot());
    if (mayHaveLogin(plain)) unawaited(this.call((shard) => shard.traceOrigin(this.id, process.pid)));
    return plain;
  }

  judgeUnder(
    policy: Policy,
    amend = (evidence: SchedulerEvidence) => evidence,
  ): ReadonlyMap<Process, Judgement> | null {
    const { frame, host, dependencies } = this;
    const carried = frame?.update.excerpt?.carried;
    if (!frame || !carried) return null;
    return judge({
      host: host.name,
      otherNames: dependencies.otherNamesOf(this),
      hostGroups: host.groups,
      isKnownHost: (name) => dependencies.isKnownHost(name),
      originOf: (process) => this.originOf(process),
      snapshot: frame.snapshot,
      evidence: amend(this.evidence.get(frame.update.evidenceSerial) ?? { mode: 'searching', answers: [] }),
      policy,
      lifetime: dependencies.lifetime,
      now: dependencies.clock.now(),
      ...carried,
    }).judgements;
  }

  shows(wanted: Partial<Wanted>): boolean {
    return this.frame?.shows(wanted) ?? false;
  }

  want(wanted: Wanted): Promise<void> {
    this.standing = wanted;
    return this.askForWanted();
  }

  async withAllProcesses<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    this.holds++;
    try {
      await this.askForWanted();
      return await work();
    } finally {
      this.holds--;
      void this.askForWanted();
    }
  }

  async ask<Input, Output>(query: NodeQuery<Input, Output>, input: Input): Promise<Output | null> {
    const { link } = this.slot;
    try {
      return (await this.call((shard) =>
        shard.ask(query.name, { host: this.host.name, input }),
      )) as Output | null;
    } catch (error) {
      if (link?.isAnswering) throw error;
      return null;
    }
  }

  attend(): void {
    unawaited(this.call((shard) => shard.attend(this.id)));
  }

  async refresh(): Promise<void> {
    const { dependencies } = this;
    do {
      dependencies.inform(this);
      await this.call((shard) => shard.refresh(this.id));
    } while (this.frame && this.frame.update.policySerial !== dependencies.policySerial);
  }

  call<Value>(request: (shard: Remote<ShardApi>) => Promise<Value>): Promise<Value> {
    return this.slot.link?.call(request) ?? Promise.reject(new Error('the thread that watches it was lost'));
  }

  assignment(order: number): Assignment {
    this.sentNames = this.dependencies.otherNamesOf(this);
    const formerRogues = this.last?.rogues.map(keyOf) ?? [];
    return {
      id: this.id,
      host: this.host,
      order,
      otherNames: this.sentNames,
      formerRogues,
      wanted: this.asked.wanted,
    };
  }

  noteEvidence(serial: number, evidence: SchedulerEvidence): void {
    const inUse = this.frame?.update.evidenceSerial;
    const kept = this.state === 'live' ? EVIDENCE_KEPT : 2;
    for (const earlier of this.evidence.keys())
      if (earlier !== inUse && this.evidence.size >= kept) this.evidence.delete(earlier);
    this.evidence.set(serial, evidence);
    this.sentEvidence = evidence;
  }

  /** True if it is the first of a link. */
  accept({ state, failure, link, frame }: NodeUpdate): boolean {
    this.published = { state, failure: failure ? failureFromPlain(failure) : null };
    const facts = link ?? this.frame?.link;
    if (!frame || !facts) {
      this.frame = this.connection = null;
      return false;
    }
    const isNewLink = !this.connection || facts.connection !== this.frame?.link.connection;
    if (isNewLink)
      this.connection = this.slot.link?.connections.connection(facts.connection, facts.localAddress) ?? null;
    this.last = this.frame = new PublishedFrame(facts, frame);
    this.boot = this.frame.snapshot;
    for (const serial of this.evidence.keys())
      if (serial < frame.evidenceSerial) this.evidence.delete(serial);
    return isNewLink;
  }

  /** What it last showed stays on show, as stale, until another shard has reached it. */
  loseShard(cause: string): void {
    this.published = { state: this.frame ? 'stale' : 'offline', failure: new Error(cause) };
    this.connection = this.sentEvidence = null;
  }

  moveTo(slot: ShardSlot): void {
    this.slot = slot;
    this.connection = this.sentEvidence = null;
    this.doubt('it is being moved to another thread');
  }

  /** Before its shard says so, as nothing on show can be trusted from now on. */
  doubt(cause: string): void {
    if (this.published.state === 'live') this.published = { state: 'stale', failure: new Error(cause) };
  }

  private get isLate(): boolean {
    return this.published.state === 'live' && !this.slot.link?.isAnswering;
  }

  private lastSnapshot(): NodeSnapshot {
    if (!this.last) throw new Error(`${this.host.name} has sent no frame`);
    return this.last.snapshot;
  }

  private askForWanted(): Promise<void> {
    const wanted = this.holds > 0 ? { ...NOTHING_WANTED, all: true } : this.standing;
    if (wanted === this.asked.wanted || isDeepStrictEqual(wanted, this.asked.wanted)) return this.asked.shown;
    // A late shard must still hear of it.
    const told = this.slot.link?.remote.want(this.id, wanted) ?? Promise.resolve();
    unawaited(told);
    this.asked = { wanted, shown: this.call(() => told).catch(() => {}) };
    return this.asked.shown;
  }
}
