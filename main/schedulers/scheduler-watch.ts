import { messageOf } from '../../shared/errors';
import type { Host } from '../../shared/host';
import type { Job, SchedulerKind, SchedulerStatus, SchedulerView } from '../../shared/scheduler';
import { oncePerObject } from '../base/memoise';
import type { AdapterSettings } from '../config/policy/scheduler-settings';
import { activeJobsIn, indexActiveJobs } from './active-jobs';
import type { Adapter, Answer, AnsweredJob, AnsweredNode } from './adapter';
import { AllocationHistory, allocationOf, type TimedAnswer } from './allocation-history';
import type { Signs } from './detect';
import type { NodeAllocations } from './evidence';
import { Gateways } from './gateways';
import { NodeNames } from './node-names';
import { Poller } from './poller';
import type { ListedJob, SchedulersOptions } from './schedulers';

const STALE_INTERVALS = 3;
const STALE_SLACK_MS = 10_000;

type Standing = Pick<SchedulerStatus, 'state' | 'cause'>;

/** Where two jobs have one name, it is the live one's. */
const jobsByName = oncePerObject(({ jobs }: Answer) => {
  const byName = new Map<string, AnsweredJob>();
  for (const job of jobs)
    for (const name of [job.id, ...job.aliases])
      if (byName.get(name)?.phase !== 'live') byName.set(name, job);
  return byName;
});

/** One scheduler: asks it again and again, and works out what its answers say about each host. */
export class SchedulerWatch {
  readonly kind: SchedulerKind;
  private readonly gateways: Gateways;
  private readonly poller: Poller;
  private readonly history = new AllocationHistory();
  private readonly answers = new Map<string, NodeAllocations>();
  private names = new NodeNames([], {});
  private jobsByNode = new Map<string, Job[]>();
  private jobs: Job[] = [];
  private active = indexActiveJobs([]);
  private last: TimedAnswer | null = null;
  private standing: Standing;
  private askedAt: number | null = null;
  private watchedSince: number | null = null;
  private distrustedAt = -Infinity;
  private gatewayKnown: 'none' | 'any' | 'suited' = 'none';
  private closed = false;

  constructor(
    private readonly adapter: Adapter,
    readonly settings: AdapterSettings,
    private readonly options: SchedulersOptions,
    private readonly signs: ReadonlyMap<string, Signs>,
  ) {
    this.kind = settings.kind;
    this.standing = { state: 'pending', cause: `${adapter.label} has not answered yet` };
    this.gateways = new Gateways(options, {
      hosts: settings.host,
      local: adapter.local ?? false,
      suits: (host) => this.suits(host),
    });
    this.poller = new Poller(options.clock, settings.interval ?? adapter.intervalMs, () => this.ask());
    if (!this.gateways.needsNode || options.liveNodes().length > 0) void this.askNow();
  }

  get hasAnswered(): boolean {
    return this.last !== null;
  }

  get state(): SchedulerStatus['state'] {
    const { last, standing } = this;
    const limit = this.poller.intervalMs * STALE_INTERVALS + STALE_SLACK_MS;
    if (standing.state === 'complete' && last && this.options.clock.monotonic() - last.receivedAt > limit) {
      this.stand('stale', `${this.adapter.label}'s last answer is too old`);
    }
    return this.standing.state;
  }

  askNow(): Promise<void> {
    return this.poller.askNow();
  }

  /** A host has become live, and may be a better way to the scheduler than any before. */
  notice(host: Host): void {
    for (const changed of this.names.pair(host, this.signs.get(host.name)?.hostname)) {
      this.answers.delete(changed);
    }
    const offered = this.suits(host.name) ? 'suited' : 'any';
    if (!this.gateways.needsNode || this.gatewayKnown === 'suited' || this.gatewayKnown === offered) return;
    this.gatewayKnown = offered;
    if (this.state !== 'complete') void this.askNow();
  }

  /** Pairs the last answer's nodes with the inventory as it is now. */
  pairHosts(): void {
    this.names = new NodeNames(this.last?.answer.nodes ?? [], this.settings.nodeNames ?? {});
    for (const host of this.options.hosts()) this.names.pair(host, this.signs.get(host.name)?.hostname);
    this.answers.clear();
  }

  distrust(): void {
    this.distrustedAt = this.options.clock.monotonic();
    if (this.last === null) return;
    this.stand('stale', `${this.adapter.label} has not answered since the console slept`);
    void this.askNow();
  }

  allocationsOn(host: string): NodeAllocations {
    const complete = this.state === 'complete';
    let answer = this.answers.get(host);
    if (answer === undefined) {
      const nodes = this.nodesOf(host).map(({ name }) => name);
      answer = {
        kind: this.kind,
        label: this.adapter.label,
        containerKind: this.adapter.containerKind,
        ...(complete ? this.doubtAbout(host) : { doubt: this.standing.cause }),
        requestedAt: this.last?.requestedAt ?? null,
        receivedAt: this.last?.receivedAt ?? null,
        watchedSince:
          this.watchedSince === null ? null : this.history.rememberedSince(nodes, this.watchedSince),
        allocations: this.history.allocationsOn(nodes),
        active: this.active,
        jobGids: this.last?.answer.jobGids,
      };
      this.answers.set(host, answer);
    }
    return answer;
  }

  nodesOf(host: string): AnsweredNode[] {
    return this.names.nodesOf(host);
  }

  hostsOf(job: Pick<Job, 'nodes'>): string[] {
    return job.nodes.flatMap((node) => this.names.hostsOf(node));
  }

  findJob(name: string): ListedJob | null {
    const { last } = this;
    const job = last && jobsByName(last.answer).get(name);
    if (!job) return null;
    return {
      job,
      allocation: allocationOf(job, '', last),
      waitsForEpilog: last.answer.waitsForEpilog ?? true,
    };
  }

  jobsOn(host: string): Job[] {
    return [...new Set(this.nodesOf(host).flatMap(({ name }) => this.jobsByNode.get(name) ?? []))];
  }

  view(): SchedulerView {
    const { adapter, kind, askedAt, state } = this;
    const { nodes = [], queues = [], vitals = null } = this.last?.answer ?? {};
    const status: SchedulerStatus = {
      kind,
      label: adapter.label,
      state,
      cause: this.standing.cause,
      via: this.gateways.via,
      askedAt,
      intervalMs: this.poller.intervalMs,
      canDrain: adapter.drain !== undefined,
    };
    return { status, jobs: this.jobs, nodes, queues, vitals };
  }

  /** Drains the host's nodes, or resumes them where `reason` is null. */
  async setDrained(host: string, reason: string | null): Promise<void> {
    const { drain, resume, label } = this.adapter;
    if (!drain || !resume) throw new Error(`${label} cannot drain or resume a node from here`);
    const ambiguity = this.ambiguityOf(host);
    if (ambiguity !== null) throw new Error(ambiguity);
    for (const { name } of this.nodesOf(host)) {
      await this.gateways.use(
        (link) => (reason === null ? resume(link, name) : drain(link, name, reason)),
        1,
      );
    }
    await this.askNow();
  }

  close(): void {
    this.closed = true;
    this.poller.stop();
    this.gateways.close();
  }

  private suits(host: string): boolean {
    const signs = this.signs.get(host);
    return signs !== undefined && (signs.daemons.has(this.kind) || signs.clients.has(this.kind));
  }

  private ambiguityOf(host: string): string | null {
    const shared = this.nodesOf(host).find(({ name }) => this.names.hostsOf(name).length > 1);
    if (shared === undefined) return null;
    const hosts = this.names.hostsOf(shared.name).slice(0, 2).join(' or ');
    return `${this.adapter.label}'s node ${shared.name} could be ${hosts}; set nodeNames in the policy`;
  }

  private doubtAbout(host: string): Pick<NodeAllocations, 'doubt' | 'unmatched'> {
    const nodes = this.nodesOf(host);
    if (nodes.length === 0)
      return { doubt: `${this.adapter.label} does not know a node named ${host}`, unmatched: 'unknown-node' };
    const ambiguity = this.ambiguityOf(host);
    if (ambiguity !== null) return { doubt: ambiguity, unmatched: 'shared-name' };
    const [first] = nodes.flatMap(({ doubt, unlistedWork }) => doubt ?? unlistedWork ?? []);
    return { doubt: first ?? null };
  }

  private stand(state: Standing['state'], cause: string | null): void {
    this.standing = { state, cause };
    if (state !== 'complete') this.watchedSince = null;
    this.answers.clear();
  }

  private async ask(): Promise<boolean> {
    const { clock, liveNodes, onAnswer } = this.options;
    try {
      this.accept(
        await this.gateways.use(async (connection) => {
          const askedAt = clock.now();
          const requestedAt = clock.monotonic();
          const answer = await this.adapter.ask(connection);
          this.askedAt = askedAt;
          return { answer, requestedAt, receivedAt: clock.monotonic() };
        }),
      );
    } catch (error) {
      this.stand('unreachable', `${this.adapter.label} could not be asked: ${messageOf(error)}`);
      if (liveNodes().length === 0) this.gatewayKnown = 'none';
    }
    if (!this.closed) onAnswer();
    return this.standing.state !== 'unreachable';
  }

  private accept(timed: TimedAnswer): void {
    const { answer, requestedAt } = timed;
    // An answer that was on its way during a sleep may be hours old.
    if (requestedAt < this.distrustedAt) return void this.askNow();
    this.last = timed;
    this.history.record(timed);
    this.active = activeJobsIn(timed);
    this.jobs = answer.jobs.map(
      ({
        shares: _shares,
        anywhere: _anywhere,
        submittedAt: _at,
        windDownMs: _ms,
        oneLauncher: _one,
        ...job
      }) => job,
    );
    this.jobsByNode = new Map(answer.nodes.map(({ name }) => [name, []]));
    for (const job of this.jobs) {
      if (job.phase === 'live') for (const node of job.nodes) this.jobsByNode.get(node)?.push(job);
    }
    this.pairHosts();
    if (answer.partial === null) {
      this.stand('complete', null);
      this.watchedSince ??= timed.receivedAt - (answer.recallMs ?? 0);
    } else {
      this.stand('partial', `${this.adapter.label}'s answer is partial: ${answer.partial}`);
      this.gateways.demote();
    }
  }
}
