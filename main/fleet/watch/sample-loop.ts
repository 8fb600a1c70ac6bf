import { setTimeout as sleep } from 'node:timers/promises';
import type { Verdict } from '../../../shared/verdict';
import { Pause, Waits } from '../../base/waiting';
import type { NodeModel } from '../../node/model/node-model';
import type { Process } from '../../node/model/snapshot';
import type { Connection } from '../../node/transport/transport';
import { accountingTermsOf } from '../../rules/short-lived';
import { CollectorSession } from './collector-session';
import { type NodeCircumstances, NodeVerdicts, type VerdictDependencies } from './node-verdicts';

export interface SampleDependencies extends VerdictDependencies {
  readonly intervalMs: number;
  readonly backgroundIntervalMs: number;
  readonly probesSudo: boolean;
}

export interface SampleListener {
  /** The first frame is judged only once this has settled. */
  introduce(): Promise<void>;
  frame(): void;
  judged(): void;
  /** A look-up has answered, and changed no verdict. */
  lookedUp(): void;
  late(cause: string): void;
}

const MIN_GAP_MS = 100;
const FIRST_RATE_MS = 750;
const ATTENDED_FOR_MS = 10_000;
const LATE_AFTER_MS = 5000;
const LOOKUP_PATIENCE_MS = 8000;
const ROGUES_INSPECTED_EVERY = 5;

/** Paces the samples of one link and judges each frame. */
export class SampleLoop {
  readonly verdicts: NodeVerdicts;
  private readonly pause = new Pause();
  private readonly waits = new Waits();
  private listener: SampleListener | null = null;
  private attendedUntil = -Infinity;
  private thoroughWanted = false;
  private started = 0;
  private finished = 0;
  /** The second frame brings the first cgroup counters; a frame requested from this time on gives every rate. */
  private ratesDueAt = Infinity;

  private constructor(
    private readonly node: NodeCircumstances,
    readonly session: CollectorSession,
    private readonly dependencies: SampleDependencies,
  ) {
    this.verdicts = new NodeVerdicts(node, session.model, dependencies);
    session.link.onFailure = () => this.pause.wake();
    session.lookups.onAnswer = () => this.onLookup();
  }

  static async open(
    node: NodeCircumstances,
    connection: Connection,
    dependencies: SampleDependencies,
    signal: AbortSignal,
  ): Promise<SampleLoop> {
    return new SampleLoop(node, await CollectorSession.open(connection, dependencies, signal), dependencies);
  }

  get model(): NodeModel {
    return this.session.model;
  }

  /** Ends only by throwing the cause of the link's end. */
  async run(listener: SampleListener): Promise<never> {
    this.listener = listener;
    try {
      for (;;) {
        await this.sample(listener);
        await this.pause.for(this.delay());
        const gap = MIN_GAP_MS - (this.dependencies.clock.monotonic() - this.model.receivedAt);
        if (gap > 0 && this.finished > 1) await sleep(gap);
      }
    } finally {
      this.session.close();
      this.waits.check();
    }
  }

  attend(): void {
    const wasSlowed =
      !this.isAttended() && this.dependencies.backgroundIntervalMs > this.dependencies.intervalMs;
    this.attendedUntil = this.dependencies.clock.monotonic() + ATTENDED_FOR_MS;
    if (wasSlowed) this.sampleSoon();
  }

  sampleSoon(): void {
    this.pause.wake();
  }

  async refresh(): Promise<void> {
    const { session } = this;
    session.rereadArguments(this.judgedAs(['rogue', 'unknown']));
    this.startLookups(true);
    await this.waits.until(
      () => !session.lookups.bearOnVerdicts || session.link.failure !== null,
      LOOKUP_PATIENCE_MS,
    );
    this.thoroughWanted = true;
    await this.nextFrame();
  }

  /** Waits for rates, look-ups, and a frame that was requested after the schedulers' present answers. */
  async settle(): Promise<void> {
    const { session, verdicts } = this;
    await this.lookupsAnswered();
    this.model.derive();
    // Arguments have shown another console, and a frame starts the question to sudo.
    if (this.model.consoleAccounts.size > 0) await this.nextFrame().then(() => this.lookupsAnswered());
    await this.unlessFailed(() => this.model.requestedAt >= this.ratesDueAt);
    if (verdicts.evidence !== this.node.evidence) await this.nextFrame();
    if (verdicts.held.length > 0) await this.nextFrame();
    await this.waits.until(
      () => !session.lookups.bearOnVerdicts || session.link.failure !== null,
      LATE_AFTER_MS / 5,
    );
  }

  private async lookupsAnswered(): Promise<void> {
    const { lookups, link } = this.session;
    await this.waits.until(() => !lookups.busy || link.failure !== null, LOOKUP_PATIENCE_MS);
  }

  private nextFrame(): Promise<void> {
    const wanted = this.started + 1;
    this.sampleSoon();
    return this.unlessFailed(() => this.finished >= wanted);
  }

  private async unlessFailed(condition: () => boolean): Promise<void> {
    const { link } = this.session;
    await this.waits.until(() => condition() || link.failure !== null);
    if (link.failure) throw link.failure;
  }

  private async sample(listener: SampleListener): Promise<void> {
    const { verdicts, dependencies } = this;
    const { evidence } = this.node;
    const thorough = this.thoroughWanted;
    this.thoroughWanted = false;
    this.started++;

    const lateMs = Math.max(LATE_AFTER_MS, dependencies.intervalMs);
    const late = setTimeout(() => listener.late(`no frame for ${lateMs / 1000} s`), lateMs);
    this.model.accounting.terms = accountingTermsOf(dependencies.policy, dependencies.lifetime);
    const { exemptByCommand } = verdicts;
    await this.session
      .sample({ suspects: this.suspects(thorough), exemptByCommand, attended: this.isAttended(), thorough })
      .finally(() => clearTimeout(late));

    if (this.finished === 0) await listener.introduce();
    verdicts.evidence = evidence;
    if (thorough) verdicts.expire();
    this.startLookups(dependencies.probesSudo);
    verdicts.update();
    this.finished = this.started;
    if (this.finished === 2)
      this.ratesDueAt = this.model.receivedAt + Math.min(dependencies.intervalMs, FIRST_RATE_MS);
    listener.frame();
    this.announce();
  }

  private suspects(thorough: boolean): Process[] {
    const { held, rogues } = this.verdicts;
    if (thorough) return [...this.model.processes.values()].filter(({ kernelThread }) => !kernelThread);
    return this.started % ROGUES_INSPECTED_EVERY === 0 ? [...held, ...rogues] : held;
  }

  private judgedAs(verdicts: readonly Verdict[]): Process[] {
    return [...this.verdicts.judgements].flatMap(([process, { verdict }]) =>
      verdicts.includes(verdict) ? [process] : [],
    );
  }

  private startLookups(privilege: boolean): void {
    this.session.lookups.start(this.dependencies.policy, privilege);
  }

  /** Most answers change no verdict, and the next frame takes them in anyway. */
  private onLookup(): void {
    if (this.verdicts.undecided === 0 || this.session.link.failure) {
      this.listener?.lookedUp();
      return this.waits.check();
    }
    this.verdicts.update();
    this.announce();
  }

  private announce(): void {
    if (this.verdicts.held.length > 0 || this.model.accounting.balance.wantsAnotherFrame) this.sampleSoon();
    this.listener?.judged();
    this.waits.check();
  }

  isAttended(): boolean {
    return this.dependencies.clock.monotonic() < this.attendedUntil;
  }

  private delay(): number {
    const { clock, intervalMs, backgroundIntervalMs } = this.dependencies;
    if (this.finished === 1) return 0;
    const pace = this.isAttended() ? intervalMs : backgroundIntervalMs;
    const { requestedAt } = this.model;
    // Timers can fire a millisecond early.
    const due = requestedAt < this.ratesDueAt ? this.ratesDueAt + 2 : requestedAt + pace;
    return Math.max(0, due - clock.monotonic());
  }
}
