import { messageOf } from '../../../shared/errors';
import type { Host } from '../../../shared/host';
import type { NodeState, NodeSummary } from '../../../shared/node';
import { formatProcessId, type ProcessView } from '../../../shared/process';
import type { Judgement } from '../../../shared/verdict';
import { Pause } from '../../base/waiting';
import type { Policy } from '../../config/policy/policy';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import { type Connection, ConnectionError, type Transport } from '../../node/transport/transport';
import type { FleetNode } from '../fleet';
import { nodeSummary, processView } from '../node-views';
import { SampleLoop, type SampleDependencies } from './sample-loop';

export interface NodeDependencies extends SampleDependencies {
  transport: Transport;
  /** A link has brought its first frame. */
  identified(node: ReconnectingNode): void;
}

const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 30_000;
/** Refused logins in quick succession get an address banned. */
const REFUSED_RETRY_MS = 300_000;
const NO_JUDGEMENTS: ReadonlyMap<Process, Judgement> = new Map();
const GONE: Judgement = {
  verdict: 'unknown',
  reason: 'unreadable',
  explanation: 'It is no longer seen.',
  job: null,
  flags: [],
};

function retryDelay(failure: Error, failures: number): number {
  const isRefusal = failure instanceof ConnectionError && failure.kind !== 'network';
  const delay = isRefusal ? REFUSED_RETRY_MS : Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** failures);
  return delay * (0.5 + Math.random() / 2);
}

/** One host through all its connections: `connecting -> live -> stale -> offline`, and back. */
export class ReconnectingNode implements FleetNode {
  state: NodeState = 'connecting';
  failure: Error | null = null;
  connection: Connection | null = null;
  aliases: string[] = [];

  private watch: SampleLoop | null = null;
  /** Outlives its link, so that a process that a caller still holds can be named. */
  private last: NodeSnapshot | null = null;
  private readonly stopping = new AbortController();
  private readonly backOff = new Pause();

  constructor(
    public host: Host,
    private readonly dependencies: NodeDependencies,
  ) {
    void this.run();
  }

  get names(): string[] {
    const own = this.last ? [this.last.facts.hostname] : [];
    return [this.host.name, ...own, ...this.dependencies.otherNamesOf(this.host.name, this.last)];
  }

  get snapshot(): NodeSnapshot | null {
    return this.watch?.model ?? null;
  }

  /** Whether both links end on one machine, as one sees the other's collector. Clones and containers do not. */
  sharesProcessesWith(other: ReconnectingNode): boolean {
    const [mine, theirs] = [this.watch?.model, other.watch?.model];
    if (!mine || !theirs || mine.facts.bootId !== theirs.facts.bootId) return false;
    if (
      mine.facts.hostname !== theirs.facts.hostname ||
      mine.facts.collectorPid === theirs.facts.collectorPid
    )
      return false;
    return [mine, theirs].some(({ facts: { collectorPid } }) => {
      const started = mine.processes.get(collectorPid)?.startTicks;
      return started !== undefined && started === theirs.processes.get(collectorPid)?.startTicks;
    });
  }

  get judgements(): ReadonlyMap<Process, Judgement> {
    return this.watch?.verdicts.judgements ?? NO_JUDGEMENTS;
  }

  get rogues(): readonly Process[] {
    return this.watch?.verdicts.rogues ?? [];
  }

  summary(): NodeSummary {
    return nodeSummary(
      this,
      this.watch?.verdicts ?? null,
      this.dependencies.schedulers.reportFor(this.host.name),
    );
  }

  idOf({ pid, startTicks }: Process): string {
    return formatProcessId({
      host: this.host.name,
      bootId: this.lastSnapshot().facts.bootId,
      pid,
      startTicks,
    });
  }

  view(process: Process): ProcessView {
    return processView(this, this.lastSnapshot(), process, this.judgements.get(process) ?? GONE);
  }

  judgeUnder(policy: Policy): ReadonlyMap<Process, Judgement> {
    return this.watch?.verdicts.under(policy).judgements ?? NO_JUDGEMENTS;
  }

  attend(): void {
    this.watch?.attend();
  }

  isAttended(): boolean {
    return this.watch?.isAttended() ?? false;
  }

  async refresh(): Promise<void> {
    if (!this.watch)
      throw new Error(`${this.host.name} is ${this.state}${this.failure ? `: ${this.failure.message}` : ''}`);
    await this.watch.refresh();
  }

  /** A failure is not thrown, since it shows in the node's state. */
  async settle(): Promise<void> {
    await this.watch?.settle().catch(() => {});
  }

  sampleSoon(onlyIfUndecided = false): void {
    if (!onlyIfUndecided || this.watch?.verdicts.undecided) this.watch?.sampleSoon();
  }

  /** After a sleep or a changed network, nothing on show can be trusted until the node answers again. */
  doubt(cause: string): void {
    if (this.state === 'live') this.setState('stale', new Error(cause));
    this.sampleSoon();
    if (!(this.failure instanceof ConnectionError) || this.failure.kind === 'network') this.retryNow();
  }

  retryNow(): void {
    if (this.state === 'offline') this.backOff.wake();
  }

  close(): void {
    this.stopping.abort();
    this.backOff.wake();
  }

  private lastSnapshot(): NodeSnapshot {
    if (!this.last) throw new Error(`${this.host.name} has sent no frame`);
    return this.last;
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    for (let failures = 0; !signal.aborted; failures++) {
      const startedAt = this.dependencies.clock.monotonic();
      const failure = await this.connectAndWatch().catch((error: unknown) =>
        error instanceof Error ? error : new Error(messageOf(error)),
      );
      if (this.watch && this.dependencies.clock.monotonic() - startedAt > MAX_RETRY_MS) failures = 0;
      this.connection?.close();
      this.connection = this.watch = null;
      if (signal.aborted) return;
      this.setState('offline', failure);
      await this.backOff.for(retryDelay(failure, failures));
    }
  }

  private async connectAndWatch(): Promise<never> {
    const { host, dependencies } = this;
    const connection = (this.connection = await dependencies.transport.connect(host, this.stopping.signal));
    const watch = await SampleLoop.open(host.name, connection, dependencies, this.stopping.signal);
    return watch.run({
      frame: () => {
        const isFirst = this.watch === null;
        this.watch = watch;
        this.last = watch.model;
        if (this.state !== 'live') this.setState('live', null);
        if (!isFirst) return;
        dependencies.schedulers.noticeNode({ host: this.host, connection, snapshot: watch.model });
        dependencies.identified(this);
      },
      judged: () => !this.stopping.signal.aborted && dependencies.events.emit('judged', this),
      late: (cause) => this.state === 'live' && this.setState('stale', new Error(cause)),
    });
  }

  private setState(state: NodeState, failure: Error | null): void {
    this.state = state;
    this.failure = failure;
    this.dependencies.events.emit('state', this);
  }
}
