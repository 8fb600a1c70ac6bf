import { isShortLived } from '../../../shared/short-lived';
import type { Clock } from '../../base/clock';
import { Link } from '../../node/collect/link';
import { NodeModel } from '../../node/model/node-model';
import type { Process } from '../../node/model/snapshot';
import { parseFacts } from '../../node/parse/facts';
import type { Connection } from '../../node/transport/transport';
import { Lookups } from './lookups';

export interface SessionOptions {
  clock: Clock;
  intervalMs: number;
}

export interface SampleNeeds {
  /** Their owners and cgroups are read again. */
  suspects: Iterable<Process>;
  /** Their verdicts rest on their arguments, which an exec can change without changing their names. */
  exemptByCommand: readonly Process[];
  attended: boolean;
  /** Every process is read, whatever the cgroups' counters say. */
  thorough: boolean;
}

const ANSWER_TIMEOUT_MS = 30_000;
const YOUNG_SECONDS = 6;
const SLOW_FILES_EVERY_MS = 30_000;
const SLOW_FILES_ATTENDED_MS = 4000;
/** Each 15th frame reads a tenth of the owners and cgroups again, and a thirtieth of the arguments. */
const SWEEP_STEP = 15;
const OWNER_SHARES = 10;
const ARGUMENT_SHARES = 30;
/** A process must run to change its arguments, though it may be for less than a tick. */
const SLEEPERS_ARGUMENT_SHARES = 120;
/** These frames read everything, and so find the processes that are busy. */
const SAMPLES_BEFORE_QUIET = 5;
/** Of a node's processes. A longer list would cost more to send than it saves. */
const MOST_NAMED_SHARE = 0.15;
const ALWAYS_NAMED = 300;
/** Each reading of arguments starts a program on the node. */
const EXEMPT_ARGUMENTS_EVERY_MS = 5000;

async function answered<Value>(link: Link, answer: Promise<Value>, silence: string): Promise<Value> {
  const timer = setTimeout(() => link.close(new Error(silence)), ANSWER_TIMEOUT_MS);
  try {
    return await answer;
  } finally {
    clearTimeout(timer);
  }
}

/** One collector's life: decides what each sample reads, and keeps the model current. */
export class CollectorSession {
  readonly lookups: Lookups;
  private young: Process[] = [];
  private slowFilesAt = -Infinity;
  private samples = 0;
  private readonly mayHaveExeced = new Set<Process>();
  private readonly haveRun = new WeakSet<Process>();
  private execsCheckedAt = -Infinity;

  private constructor(
    readonly link: Link,
    readonly model: NodeModel,
    private readonly options: SessionOptions,
  ) {
    this.lookups = new Lookups(link, model);
  }

  static async open(
    connection: Connection,
    options: SessionOptions,
    signal: AbortSignal,
  ): Promise<CollectorSession> {
    const intervalSeconds = options.intervalMs / 1000;
    const link = new Link(connection, Math.max(120, 4 * intervalSeconds), signal);
    try {
      const facts = parseFacts(
        await answered(link, link.ready, 'the login did not start a shell within 30 s'),
      );
      // ps and date count whole seconds.
      const minRateWindow = facts.source === 'ps' ? 1 : 0.7 * Math.min(1, intervalSeconds);
      return new CollectorSession(link, new NodeModel(facts, link, minRateWindow), options);
    } catch (error) {
      link.close(new Error('closed'));
      throw error;
    }
  }

  close(): void {
    this.link.close(new Error('closed'));
    this.lookups.close();
  }

  async sample({ suspects, exemptByCommand, attended, thorough }: SampleNeeds): Promise<void> {
    const { model, link } = this;
    const { clock } = this.options;
    const requestedAt = clock.monotonic();
    const slow = requestedAt - this.slowFilesAt >= (attended ? SLOW_FILES_ATTENDED_MS : SLOW_FILES_EVERY_MS);
    if (slow) this.slowFilesAt = requestedAt;
    const { balance } = model.accounting;
    const inspected = new Set([...suspects, ...this.young, ...balance.misplaced.splice(0), ...this.sweep()]);
    const isInBackground = !attended && !thorough && this.samples > SAMPLES_BEFORE_QUIET;
    const room = Math.max(ALWAYS_NAMED, MOST_NAMED_SHARE * model.processes.size) - exemptByCommand.length;
    // On screen, every second sample reads everything, and so shows what uses next to no CPU.
    const isSpared =
      isInBackground || (!thorough && this.samples > SAMPLES_BEFORE_QUIET && this.samples % 2 === 1);
    const mayBeQuiet = isSpared && room >= 0 && model.facts.source === 'proc';
    const read = balance.planFrame(model.processes.values(), mayBeQuiet, room);

    const request = link.sample({
      files: slow ? 'slow' : isInBackground ? 'least' : 'fast',
      inspect: [...inspected].map(({ pid }) => pid),
      read: read && [...read, ...exemptByCommand.map(({ pid }) => pid)],
    });
    const frame = await answered(link, request, 'the node sent no frame for 30 s');
    model.apply(frame, { requestedAt, receivedAt: clock.monotonic(), sampledAt: clock.now() });
    for (const process of inspected) process.inspectedIn = frame.number;
    for (const process of model.table.ran) {
      if (process.firstSeenAt !== model.receivedAt) this.haveRun.add(process);
    }
    this.followYoung();
    this.followExecs(exemptByCommand);
  }

  rereadArguments(processes: Iterable<Process>): void {
    const { table, facts } = this.model;
    for (const process of processes) {
      const current = table.processes.get(process.pid);
      const hasArguments = current === process && !current.kernelThread && !isShortLived(current);
      if (hasArguments && facts.source === 'proc') table.unread.add(current);
    }
  }

  /** A new process often changes its owner, its cgroup or its title just after it starts. */
  private followYoung(): void {
    const { table, uptimeSeconds, receivedAt } = this.model;
    const isYoung = (process: Process): boolean => uptimeSeconds - process.startSeconds < YOUNG_SECONDS;
    this.rereadArguments(this.young.filter((process) => !isYoung(process)));
    this.young = this.young.filter(isYoung);
    for (const process of table.unread) {
      if (process.firstSeenAt === receivedAt && isYoung(process)) this.young.push(process);
    }
  }

  private followExecs(exempt: readonly Process[]): void {
    const { table, receivedAt } = this.model;
    const ran: ReadonlySet<Process> = table.ran;
    for (const process of exempt) if (ran.has(process)) this.mayHaveExeced.add(process);
    if (this.mayHaveExeced.size === 0 || receivedAt - this.execsCheckedAt < EXEMPT_ARGUMENTS_EVERY_MS) return;
    this.execsCheckedAt = receivedAt;
    this.rereadArguments(this.mayHaveExeced);
    this.mayHaveExeced.clear();
  }

  private sweep(): Process[] {
    if (++this.samples % SWEEP_STEP !== 0) return [];
    const step = this.samples / SWEEP_STEP;
    const share = (shares: number): Process[] =>
      [...this.model.processes.values()].filter(
        ({ pid, kernelThread }) => !kernelThread && pid % shares === step % shares,
      );
    this.rereadArguments(share(ARGUMENT_SHARES).filter((process) => this.haveRun.delete(process)));
    this.rereadArguments(share(SLEEPERS_ARGUMENT_SHARES));
    return share(OWNER_SHARES);
  }
}
