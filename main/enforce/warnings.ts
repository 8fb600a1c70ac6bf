import { setTimeout as sleep } from 'node:timers/promises';
import type { Outcome, ReapAction, ReapReport } from '../../shared/contract/reap';
import { InputError } from '../../shared/errors';
import { plural } from '../../shared/format';
import { resultsIn, subjectOf } from '../reap/audit-entries';
import type { Order } from '../reap/execution';
import type { Sighting } from '../reap/family';
import { hasEnded, ROGUES_ONLY, type Mandate } from '../reap/mandate';
import { procedureFor, takesDescendants, type Procedure } from '../reap/procedures';
import { targetsOfIds } from '../reap/selection';
import type { Desk } from './desk';
import { groupBy } from '../../shared/group-by';
import type { StoredWarning } from './state';
import { fateOf, warningText } from './warning-text';

/** An owner who was told "at 14:00" does not expect it much later. */
const LAPSE_SECONDS = 15 * 60;
const AWAIT_POLL_MS = 500;
const NOW_ALLOCATED = 'its owner has gained an allocation here';

export const CANCEL_WARNING = 'cancel-warning';

const keyOf = ({ requestId, processId }: StoredWarning): string => `${requestId} ${processId}`;
/** The same for every console, so that only one of them acts. */
const dueIdOf = ({ requestId, host }: { requestId: string; host: string }): string => `${requestId}/${host}`;

/** Graceful requests: the owners are told now, and what is still rogue at the deadline goes then. */
export class Warnings {
  private readonly acting = new Map<string, Promise<unknown>>();

  constructor(
    private readonly desk: Desk,
    private readonly automaticMandate: Mandate,
  ) {}

  pending(): StoredWarning[] {
    return [...this.desk.state.all('warning').values()];
  }

  /** Turns an order to act now into one to warn. */
  graceful(order: Order, action: ReapAction, seconds: number): Order {
    const deadline = this.desk.context.clock.now() + seconds * 1000;
    return {
      ...order,
      action: 'warn',
      deadline,
      procedure: this.tellOwners(order, action, seconds, deadline),
    };
  }

  /** Settles what has ended or been cleared, and acts on what is due. Resolves once that is done. */
  async sweep(warnings: readonly StoredWarning[]): Promise<void> {
    const work = [...groupBy(this.dropCancelled(warnings), dueIdOf)].map(async ([id, group]) => {
      if (this.acting.has(id)) return;
      const { fleet, clock } = this.desk.context;
      const [first] = group;
      const node = fleet.nodes.get(first.host);
      const snapshot = node?.state === 'live' ? node.snapshot : null;
      const overdue = snapshot
        ? snapshot.uptimeSeconds - first.dueUptime
        : (clock.now() - first.deadline) / 1000;
      const sameBoot = first.processId.includes(`:${snapshot?.facts.bootId}:`);
      if (snapshot && (overdue < 0 || !sameBoot)) {
        for (const warning of group) this.reviewEarly(warning);
      } else if (overdue > LAPSE_SECONDS) {
        this.withdraw(
          group,
          'spared',
          'the warning lapsed: the node or the enforcer was away at the deadline',
        );
      } else if (snapshot) {
        const acting = this.act(id, group).finally(() => this.acting.delete(id));
        this.acting.set(id, acting);
        await acting;
      }
    });
    await Promise.all(work);
  }

  async awaitDeadline(requestId: string): Promise<ReapReport> {
    const { audit, reaper } = this.desk;
    const request = audit.request(requestId);
    if (request?.action !== 'warn') throw new InputError(`${requestId} is not a graceful request`);
    for (;;) {
      const own = this.pending().filter((warning) => warning.requestId === requestId);
      if (own.length === 0) break;
      await this.sweep(own.filter(({ automatic }) => !automatic));
      await sleep(AWAIT_POLL_MS, undefined, { signal: reaper.closed });
    }
    const first = audit.entriesOfRequest(requestId);
    const hosts = new Set(resultsIn(first).map(({ host }) => host));
    const later = [...hosts].flatMap((host) => audit.entriesOfRequest(dueIdOf({ requestId, host })));
    return reaper.reportOf(
      request,
      [...first.filter(({ outcome }) => outcome !== 'warned'), ...later],
      false,
    );
  }

  cancel(requestId: string, operator: string): void {
    const own = this.pending().filter((warning) => warning.requestId === requestId);
    if (own.length === 0) throw new InputError(`no warning of ${requestId} is pending`);
    if (own.some((warning) => this.desk.audit.request(dueIdOf(warning)))) {
      throw new InputError('the deadline has passed, and the processes are being signalled');
    }
    this.reprieve(own, operator);
  }

  private reprieve(warnings: readonly StoredWarning[], operator: string): void {
    this.withdraw(warnings, 'spared', 'the warning was cancelled', { operator, action: CANCEL_WARNING });
  }

  /** A slow node's owners may be told after the request was cancelled. Gives the warnings that still stand. */
  private dropCancelled(warnings: readonly StoredWarning[]): StoredWarning[] {
    return [...groupBy(warnings, ({ requestId }) => requestId)].flatMap(([requestId, own]) => {
      const [cancellation] = this.desk.audit.entriesBelowRequest(requestId, CANCEL_WARNING);
      if (!cancellation) return own;
      this.reprieve(own, cancellation.operator);
      return [];
    });
  }

  private tellOwners(order: Order, action: ReapAction, seconds: number, deadline: number): Procedure {
    const { id: requestId, operator, mandate } = order;
    const stored = ({ view }: Sighting, dueUptime: number): [string, StoredWarning] => {
      const { id: processId, host, pid, user, args, reason } = view;
      const terms = {
        action,
        override: mandate.overrides(processId),
        automatic: mandate === this.automaticMandate,
      };
      const warning = {
        requestId,
        processId,
        host,
        pid,
        user,
        args,
        operator,
        deadline,
        dueUptime,
        reason,
        ...terms,
      };
      return [keyOf(warning), warning];
    };
    return async (visit) => {
      const { node, channel, ledger } = visit.parts;
      for (const [uid, owned] of groupBy(await visit.judge(), ({ view }) => view.uid)) {
        const processes = owned.map(({ view }) => view);
        const members = owned.map(({ member }) => member);
        ledger.intend('warn', members);
        const [told] = await channel.ask(`tell ${uid} ${warningText(processes, action, seconds, deadline)}`);
        const dueUptime = (node.snapshot?.uptimeSeconds ?? Infinity) + seconds;
        this.desk.state.put(
          'warning',
          owned.map((sighting) => stored(sighting, dueUptime)),
        );
        const [reached, found = 0] = told?.key.split(':').map(Number) ?? [];
        const detail =
          found === 0
            ? 'the owner has no terminal here'
            : `told on ${reached} of ${plural(found, 'terminal')}`;
        for (const member of members) ledger.settle(member, 'warned', detail);
        // From the next await on it can be cancelled or withdrawn, and the log must tell that in order.
        ledger.flush();
        const { host, user } = owned[0].view;
        const time = new Date(deadline).toISOString();
        const message = `${plural(owned.length, 'process')} of ${user} on ${host} will be ${fateOf(action)} at ${time}; ${detail}`;
        this.desk.announce({ event: 'warning', message, requestId, host, user, deadline: time, processes });
      }
    };
  }

  private reviewEarly(warning: StoredWarning): void {
    const found = this.desk.context.fleet.find(warning.processId);
    if (!found || hasEnded(found.process)) {
      return this.withdraw([warning], 'already-gone', 'it ended before the deadline');
    }
    const { verdict, reason, explanation } = found.node.view(found.process);
    if (warning.override || verdict === 'unknown') return;
    if (verdict !== 'rogue') this.withdraw([warning], 'spared', `it is now ${verdict}: ${explanation}`);
    else if (gainedAllocation(warning, reason)) this.withdraw([warning], 'spared', NOW_ALLOCATED);
  }

  private async act(id: string, group: [StoredWarning, ...StoredWarning[]]): Promise<void> {
    const [{ operator, action, automatic }] = group;
    const warned = new Map(group.map((warning) => [warning.processId, warning]));
    const base = automatic ? this.automaticMandate : ROGUES_ONLY;
    const mandate: Mandate = {
      takesYoung: base.takesYoung,
      overrides: (processId) => warned.get(processId)?.override ?? false,
      veto: (node, process, judgement) =>
        gainedAllocation(warned.get(node.idOf(process)), judgement.reason)
          ? NOW_ALLOCATED
          : base.veto(node, process, judgement),
    };
    await this.desk.run({
      id,
      operator,
      action: action.kind,
      deadline: null,
      targets: () => targetsOfIds(this.desk.context.fleet, warned.keys()),
      mandate,
      takesDescendants: takesDescendants(action),
      procedure: procedureFor(action, (processId) => automatic && this.desk.hadTerm(processId)),
    });
    this.desk.state.take('warning', group.map(keyOf));
  }

  private withdraw(
    warnings: readonly StoredWarning[],
    outcome: Outcome,
    detail: string,
    by: { operator?: string; action?: string } = {},
  ): void {
    const taken = new Set(this.desk.state.take('warning', warnings.map(keyOf)));
    for (const warning of warnings.filter((each) => taken.has(keyOf(each)))) {
      const { processId, user, args, operator, action } = warning;
      const subject = {
        ...subjectOf(processId, null),
        requestId: dueIdOf(warning),
        user,
        args,
        outcome,
        detail,
      };
      this.desk.record(by.operator ?? operator, 'outcome', by.action ?? action.kind, [subject]);
    }
  }
}

/** The rules go on calling it rogue, since it started before the allocation; but the warning promised otherwise. */
function gainedAllocation(warning: StoredWarning | undefined, reason: string): boolean {
  return reason === 'predates-allocation' && warning?.reason !== reason && warning?.override !== true;
}
