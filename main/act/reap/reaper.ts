import { createHash } from 'node:crypto';
import { EventEmitter, setMaxListeners } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ReapReport } from '../../../shared/contract/reap';
import { countRemaining } from '../../../shared/remaining';
import { abortable } from '../../base/abortable';
import { tryLock } from '../../base/sqlite/lock';
import type { ClusterContext } from '../../cluster/context';
import type { AuditLog, NewAuditEntry, StoredRequest } from '../audit/audit-log';
import { type AuditWrites, writesAtOnce } from '../audit/audit-writes';
import { resultsIn } from './audit-entries';
import { AuditFailure, AuditWriter } from './audit-writer';
import { Execution, type ReapOrder } from './execution';
import { choiceOn } from './reap-targets';
import { investigate, looseEndsIn } from './recovery';

const LOCK_POLL_MS = 200;

/** Runs each request once, whichever consoles share the data folder and however they end. */
export class Reaper {
  /** A request that was cut short now has all its outcomes. */
  readonly events = new EventEmitter<{ recovered: [requestId: string] }>();
  private readonly closing = new AbortController();
  private readonly running = new Set<Promise<unknown>>();

  constructor(
    private readonly context: ClusterContext,
    private readonly audit: AuditLog,
    private readonly writes: AuditWrites,
  ) {
    // Every node of a bulk reap waits on it.
    setMaxListeners(0, this.closing.signal);
  }

  get closed(): AbortSignal {
    return this.closing.signal;
  }

  run(order: ReapOrder): Promise<ReapReport> {
    return this.inTurn(order.id, () => this.runOrRepeat(order));
  }

  /** Waits for the request to end, in whichever console it runs. Null if it has not begun. */
  async lookUp(id: string): Promise<ReapReport | null> {
    const request = this.audit.request(id);
    return request && this.inTurn(id, async () => this.reportOf(request, await this.tieUp(request), true));
  }

  /** Records what became of the requests that nobody is working on any more. */
  async recover(): Promise<void> {
    for (const request of this.audit.unfinishedRequests()) {
      await this.exclusively(request.id, () => this.tieUp(request));
    }
  }

  reportOf({ id, deadline }: StoredRequest, entries: NewAuditEntry[], repeated: boolean): ReapReport {
    const results = resultsIn(entries);
    const canDrain = this.context.fleet.schedulers.views().some(({ status }) => status.canDrain);
    const survivors = canDrain ? results.filter(({ outcome }) => outcome === 'survived') : [];
    const drainable = [...new Set(survivors.map(({ host }) => host))];
    return { requestId: id, repeated, results, deadline, drainable, remaining: countRemaining(results) };
  }

  /** Requests under way send nothing more, and record how far they got. */
  async close(): Promise<void> {
    this.closing.abort(new Error('Rackwarden was closed'));
    await Promise.allSettled(this.running);
  }

  private async inTurn(id: string, work: () => Promise<ReapReport>): Promise<ReapReport> {
    for (;;) {
      const report = await this.exclusively(id, work);
      if (report) return report;
      await sleep(LOCK_POLL_MS, undefined, { signal: this.closing.signal });
    }
  }

  /** Null if someone else holds the request's lock, which is how a live request differs from an abandoned one. */
  private async exclusively<Value>(id: string, work: () => Promise<Value>): Promise<Value | null> {
    this.closing.signal.throwIfAborted();
    const name = createHash('sha256').update(id).digest('hex').slice(0, 32);
    const file = join(this.context.home, 'locks', `request-${name}.lock`);
    const lock = beforeAnySignal(() => tryLock(file));
    if (!lock) return null;
    const working = work();
    this.running.add(working);
    try {
      return await working;
    } finally {
      this.running.delete(working);
      // Two may then lock different files of one name, but the log's own key lets only one of them begin.
      rmSync(file, { force: true });
      lock.release();
    }
  }

  private async runOrRepeat(order: ReapOrder): Promise<ReapReport> {
    const { cluster, clock, fleet } = this.context;
    const earlier = beforeAnySignal(() => this.audit.request(order.id));
    if (earlier) return this.reportOf(earlier, await this.tieUp(earlier), true);

    const { idsByNode, refused } = order.targets();
    const choices = [...idsByNode].map(([node, ids]) => [node, choiceOn(fleet, node, ids)] as const);
    const request = { ...order, clusterId: cluster.id };
    // A warning can be cancelled as soon as it is stored, and the log must tell that in order.
    const writes = order.action === 'warn' ? writesAtOnce(this.audit) : this.writes;
    await writes.begin(request).catch(refuse);
    const heading = { cluster: cluster.name, requestId: order.id, operator: order.operator };
    const recordings: Promise<boolean>[] = [];
    const record = (outcomes: NewAuditEntry[]): NewAuditEntry[] => {
      recordings.push(this.isWritten(writes.append(outcomes)));
      return outcomes;
    };
    const auditWriter = new AuditWriter(writes, clock, heading, order.action, record);
    const execution = new Execution(this.context, order, auditWriter, this.closing.signal);
    const refusals = record(refused.map((finding) => auditWriter.outcomeOf(finding)));
    const outcomes = await Promise.all(choices.map(([node, choice]) => execution.on(node, choice)));
    if ((await Promise.all(recordings)).every(Boolean)) await this.isWritten(writes.finish(order.id));
    return this.reportOf(request, [...outcomes.flat(), ...refusals], false);
  }

  /** Gives the request's outcomes, with `unconfirmed` for those that cannot be found out yet. */
  private async tieUp(request: StoredRequest): Promise<NewAuditEntry[]> {
    const looseEnds = (): ReturnType<typeof looseEndsIn> =>
      looseEndsIn(this.audit.entriesOfRequest(request.id));
    const findings = await abortable(investigate(this.context, request, looseEnds()), this.closing.signal);
    if ((await this.isWritten(this.writes.append(findings))) && looseEnds().length === 0) {
      if (this.audit.unfinishedRequests().some(({ id }) => id === request.id))
        this.events.emit('recovered', request.id);
      await this.isWritten(this.writes.finish(request.id));
    }
    const detail = 'the request was cut short, and what came of it is not known yet';
    return [
      ...this.audit.entriesOfRequest(request.id),
      ...looseEnds().map((intent) => ({ ...intent, outcome: 'unconfirmed' as const, detail })),
    ];
  }

  /** What has happened is still reported. Its request stays unfinished, so that `recover` records it later. */
  private async isWritten(writing: Promise<void>): Promise<boolean> {
    try {
      await writing;
      this.context.notify('audit', null);
      return true;
    } catch (error) {
      this.context.notify('audit', `Nothing can be reaped: ${new AuditFailure(error).message}`);
      return false;
    }
  }
}

function refuse(error: unknown): never {
  throw new Error(`Nothing was signalled: ${new AuditFailure(error).message}`, { cause: error });
}

function beforeAnySignal<Value>(work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    return refuse(error);
  }
}
