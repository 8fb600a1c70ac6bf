import type { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Verdict } from '../../shared/verdict';
import type { NodeModel } from '../model/node-model';
import type { Process } from '../model/snapshot';
import type { Schedulers } from '../schedulers/schedulers';
import type { Connection } from '../transport/transport';
import type { FleetEvents } from './fleet';
import { NodeSession } from './node-session';
import { NodeVerdicts, type VerdictSurroundings } from './node-verdicts';
import { Pause } from './pause';
import { Waits } from './waits';

export interface WatchSurroundings extends VerdictSurroundings {
  readonly events: EventEmitter<FleetEvents>;
  readonly schedulers: Schedulers;
  readonly intervalMs: number;
  readonly backgroundIntervalMs: number;
  /** A one-shot scan has no use for the answer, and sudo is slow and logs. */
  readonly probesSudo: boolean;
}

export interface WatchListener {
  frame(): void;
  judged(): void;
  late(cause: string): void;
}

const MIN_GAP_MS = 100;
const FIRST_RATE_MS = 750;
const ATTENDED_FOR_MS = 10_000;
const LATE_AFTER_MS = 5000;
const LOOKUP_PATIENCE_MS = 8000;
const ROGUES_INSPECTED_EVERY = 5;

/** Paces the samples of one link and judges each frame. */
export class NodeWatch {
  readonly verdicts: NodeVerdicts;
  private readonly pause = new Pause();
  private readonly waits = new Waits();
  private listener: WatchListener | null = null;
  private attendedUntil = -Infinity;
  private thoroughWanted = false;
  private started = 0;
  private finished = 0;
  /** The second frame brings the first cgroup counters; a frame requested from this time on gives every rate. */
  private ratesDueAt = Infinity;

  private constructor(
    private readonly name: string,
    private readonly session: NodeSession,
    private readonly around: WatchSurroundings,
  ) {
    this.verdicts = new NodeVerdicts(name, session.model, around);
    session.link.onFailure = () => this.pause.wake();
    session.lookups.onAnswer = () => this.onLookup();
  }

  static async open(
    name: string,
    connection: Connection,
    around: WatchSurroundings,
    signal: AbortSignal,
  ): Promise<NodeWatch> {
    return new NodeWatch(name, await NodeSession.open(connection, around, signal), around);
  }

  get model(): NodeModel {
    return this.session.model;
  }

  /** Ends only by throwing the cause of the link's end. */
  async run(listener: WatchListener): Promise<never> {
    this.listener = listener;
    try {
      for (;;) {
        await this.sample(listener);
        await this.pause.for(this.delay());
        const gap = MIN_GAP_MS - (this.around.clock.monotonic() - this.model.receivedAt);
        if (gap > 0 && this.finished > 1) await sleep(gap);
      }
    } finally {
      this.session.close();
      this.waits.check();
    }
  }

  attend(): void {
    const wasSlowed = !this.isAttended() && this.around.backgroundIntervalMs > this.around.intervalMs;
    this.attendedUntil = this.around.clock.monotonic() + ATTENDED_FOR_MS;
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
    if (verdicts.evidence !== this.around.schedulers.evidenceFor(this.name)) await this.nextFrame();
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

  private async sample(listener: WatchListener): Promise<void> {
    const { verdicts, around } = this;
    const evidence = around.schedulers.evidenceFor(this.name);
    const thorough = this.thoroughWanted;
    this.thoroughWanted = false;
    this.started++;

    const lateMs = Math.max(LATE_AFTER_MS, around.intervalMs);
    const late = setTimeout(() => listener.late(`no frame for ${lateMs / 1000} s`), lateMs);
    await this.session.sample(this.suspects(thorough), this.isAttended()).finally(() => clearTimeout(late));

    verdicts.evidence = evidence;
    if (thorough) verdicts.expire();
    this.startLookups(around.probesSudo);
    verdicts.update();
    this.finished = this.started;
    if (this.finished === 2)
      this.ratesDueAt = this.model.receivedAt + Math.min(around.intervalMs, FIRST_RATE_MS);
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
    this.session.lookups.start(this.around.policy, privilege);
  }

  /** Most answers change no verdict, and the next frame takes them in anyway. */
  private onLookup(): void {
    if (this.verdicts.undecided === 0 || this.session.link.failure) return this.waits.check();
    this.verdicts.update();
    this.announce();
  }

  private announce(): void {
    if (this.verdicts.held.length > 0) this.sampleSoon();
    this.listener?.judged();
    this.waits.check();
  }

  isAttended(): boolean {
    return this.around.clock.monotonic() < this.attendedUntil;
  }

  private delay(): number {
    const { clock, intervalMs, backgroundIntervalMs } = this.around;
    if (this.finished === 1) return 0;
    const pace = this.isAttended() ? intervalMs : backgroundIntervalMs;
    const { requestedAt } = this.model;
    // Timers can fire a millisecond early.
    const due = requestedAt < this.ratesDueAt ? this.ratesDueAt + 2 : requestedAt + pace;
    return Math.max(0, due - clock.monotonic());
  }
}
