import type { Origin } from '../../../shared/contract/rogues';
import { messageOf } from '../../../shared/errors';
import type { Host } from '../../../shared/host';
import type { NodeState } from '../../../shared/node';
import type { ProcessView } from '../../../shared/process';
import type { Judgement } from '../../../shared/verdict';
import { doublingDelay } from '../../base/retry-delay';
import { Pause } from '../../base/waiting';
import type { Policy } from '../../config/policy/policy';
import { type Masker, maskerOf } from '../../config/policy/secret-patterns';
import type { MeasuredContainer } from '../../node/model/container-figures';
import type { NodeModel } from '../../node/model/node-model';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import { type Connection, ConnectionError, type Transport } from '../../node/transport/transport';
import { processIdOf, processView } from '../node-views';
import type { LocalNode } from '../shard-query';
import { tracedOriginOf } from './login-lookup';
import { NO_EVIDENCE, type NodeVerdicts, type NumberedEvidence } from './node-verdicts';
import { SampleLoop, type SampleDependencies } from './sample-loop';

export interface NodeDependencies extends SampleDependencies {
  transport: Transport;
  introduce(
    id: number,
    model: NodeModel,
  ): Promise<{ otherNames: readonly string[]; overLimitSince: Map<number, number> }>;
  onChange(node: ReconnectingNode, what: 'state' | 'verdicts' | 'details'): void;
}

const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 30_000;
/** Refused logins in quick succession get an address banned. */
const REFUSED_RETRY_MS = 300_000;
const NO_JUDGEMENTS: ReadonlyMap<Process, Judgement> = new Map();

function retryDelay(failure: Error, failures: number): number {
  const isRefusal = failure instanceof ConnectionError && failure.kind !== 'network';
  const delay = isRefusal ? REFUSED_RETRY_MS : doublingDelay(failures, FIRST_RETRY_MS, MAX_RETRY_MS);
  return delay * (0.5 + Math.random() / 2);
}

/** One host through all its connections: `connecting -> live -> stale -> offline`, and back. */
export class ReconnectingNode implements LocalNode {
  state: NodeState = 'connecting';
  failure: Error | null = null;
  connection: Connection | null = null;
  order = 0;
  drained = false;
  otherNames: readonly string[] = [];
  evidence = NO_EVIDENCE;

  private watch: SampleLoop | null = null;
  /** Outlives its link, so that a process that a caller still holds can be named. */
  private last: NodeModel | null = null;
  private readonly stopping = new AbortController();
  private readonly backOff = new Pause();

  constructor(
    readonly id: number,
    public host: Host,
    private readonly dependencies: NodeDependencies,
  ) {
    void this.run();
  }

  get names(): string[] {
    const own = this.last ? [this.last.facts.hostname] : [];
    return [this.host.name, ...own, ...this.otherNames];
  }

  get snapshot(): NodeModel | null {
    return this.watch?.model ?? null;
  }

  get containers(): MeasuredContainer[] {
    return this.snapshot?.containerTable.measured ?? [];
  }

  get verdicts(): NodeVerdicts | null {
    return this.watch?.verdicts ?? null;
  }

  get undecided(): number {
    return this.verdicts?.undecided ?? 0;
  }

  get suggestedLoginNode(): boolean {
    return this.verdicts?.suggestedLoginNode ?? false;
  }

  get judgements(): ReadonlyMap<Process, Judgement> {
    return this.watch?.verdicts.judgements ?? NO_JUDGEMENTS;
  }

  get rogues(): readonly Process[] {
    return this.watch?.verdicts.rogues ?? [];
  }

  get outsideJobs(): readonly Process[] {
    return this.watch?.verdicts.outsideJobs ?? [];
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
    return tracedOriginOf(this, process);
  }

  /** Also while a link's first frame waits to be judged. */
  startTicksOf(pid: number): number | null {
    return this.last?.processes.get(pid)?.startTicks ?? null;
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

  sampleSoon(): void {
    this.watch?.sampleSoon();
  }

  setEvidence(evidence: NumberedEvidence): void {
    this.evidence = evidence;
    if (this.undecided > 0) this.sampleSoon();
  }

  /** After a sleep or a changed network, nothing on show can be trusted until the node answers again. */
  doubt(cause: string): void {
    if (this.state === 'live') this.setState('stale', new Error(cause));
    this.sampleSoon();
    if (!(this.failure instanceof ConnectionError) || this.failure.kind === 'network') this.wakeIfOffline();
  }

  /** After the admin has mended something. What failed before is no longer its state. */
  retryNow(): void {
    this.watch?.session.lookups.forgetRefusal();
    if (this.state !== 'offline') return;
    this.backOff.wake();
    this.setState('connecting', null);
  }

  close(): void {
    this.stopping.abort();
    this.backOff.wake();
  }

  private wakeIfOffline(): void {
    if (this.state === 'offline') this.backOff.wake();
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
    const watch = await SampleLoop.open(this, connection, dependencies, this.stopping.signal);
    return watch.run({
      introduce: async () => {
        this.last = watch.model;
        const { otherNames, overLimitSince } = await dependencies.introduce(this.id, watch.model);
        this.otherNames = otherNames;
        watch.verdicts.carried.overLimitSince = overLimitSince;
      },
      frame: () => {
        this.watch = watch;
        if (this.state !== 'live') this.setState('live', null);
      },
      judged: () => dependencies.onChange(this, 'verdicts'),
      lookedUp: () => dependencies.onChange(this, 'details'),
      late: (cause) => this.state === 'live' && this.setState('stale', new Error(cause)),
    });
  }

  private setState(state: NodeState, failure: Error | null): void {
    this.state = state;
    this.failure = failure;
    this.dependencies.onChange(this, 'state');
  }
}
