import { setTimeout as sleep } from 'node:timers/promises';
import type { Input } from '../../../shared/contract';
import type { Outcome, ReapAction, ReapReport } from '../../../shared/contract/reap';
import { InputError } from '../../../shared/errors';
import { groupBy } from '../../../shared/group-by';
import { parseProcessId, processKeyOf } from '../../../shared/process';
import { memoised } from '../../base/memoise';
import { type FleetNode, wouldShow } from '../../fleet/fleet';
import { gate, type GateRequest, type Protection } from '../../rules/gate';
import { resultsIn, subjectOf } from '../reap/audit-entries';
import type { ReapOrder } from '../reap/execution';
import { procedureFor, takesDescendants } from '../reap/procedures';
import { hasEnded, type ReapScope } from '../reap/reap-scope';
import { targetsOfIds } from '../reap/selection';
import type { Actions } from './actions';
import { type NodeProtections, type Protections, warningKeyOf } from './protections';
import { CANCEL_WARNING, CANCELLED } from './reprieves';
import type { Cancellation, Stored, StoredWarning } from './state';
import { isOnOwnNodes } from './stored-processes';
import { tellOwners } from './tell-owners';

/** An owner who was told "at 14:00" does not expect it much later. */
const LAPSE_SECONDS = 15 * 60;
const AWAIT_POLL_MS = 500;
/** Far longer than any node takes to tell its owners. */
const CANCELLATION_KEPT_MS = 86_400_000;
const NOW_ALLOCATED = 'its owner has gained an allocation here';
/** These end a warning as soon as they are seen; the others may be gone again by the deadline. */
const LASTING: Protection['kind'][] = ['snooze', 'reprieve', 'maintenance'];

type Warning = Stored<'warning'>;

/** The same for every console, so that only one of them acts. */
const dueIdOf = ({ requestId, host }: { requestId: string; host: string }): string => `${requestId}/${host}`;

function requestOf(warnings: readonly [Warning, ...Warning[]]): GateRequest {
  const [{ value: first }] = warnings;
  const overruled = new Set([
    warningKeyOf(first.requestId),
    ...warnings.flatMap(({ value }) => value.overruled ?? []),
  ]);
  return { by: first.automatic ? 'rule' : 'operator', overruled };
}

/** Graceful requests: the owners are told now, and what the gate still lets through at the deadline goes then. */
export class Warnings {
  private readonly acting = new Set<string>();

  constructor(
    private readonly actions: Actions,
    private readonly protections: Protections,
    private readonly ruleScope: (request: GateRequest) => ReapScope,
  ) {}

  /** Those on the open cluster's nodes, whichever console gave them. */
  pending(): StoredWarning[] {
    return this.here().map(({ value }) => value);
  }

  /** Turns an order to act now into one to warn. */
  graceful(order: ReapOrder, action: ReapAction, seconds: number, request: GateRequest): ReapOrder {
    const deadline = this.actions.context.clock.now() + seconds * 1000;
    this.actions.noteMachines();
    const procedure = tellOwners(this.actions, this.protections, order, {
      action,
      seconds,
      deadline,
      request,
    });
    return { ...order, action: 'warn', deadline, procedure };
  }

  /** Settles what has ended or been cleared, and acts on what is due. Resolves once that is done. */
  async sweep(
    isOurs: (warning: StoredWarning, node: FleetNode | null) => boolean = () => true,
  ): Promise<void> {
    const { clock, cluster } = this.actions.context;
    const protectionsOn = memoised((node: FleetNode) => this.protections.on(node));
    const work = [...groupBy(this.dropCancelled(), ({ value }) => dueIdOf(value))].map(
      async ([id, group]) => {
        const [{ value: first }] = group;
        const node = this.nodeOf(first);
        if (this.acting.has(id) || !isOurs(first, node)) return;
        const snapshot = node?.state === 'live' ? node.snapshot : null;
        const sameBoot = first.processId.includes(`:${snapshot?.facts.bootId}:`);
        // Another cluster may have a node of the same name.
        if (!sameBoot && group[0].cluster !== cluster.id) return;
        const overdue =
          snapshot && first.dueUptime !== null
            ? snapshot.uptimeSeconds - first.dueUptime
            : (clock.now() - first.deadline) / 1000;
        if (node && snapshot && (overdue < 0 || !sameBoot)) {
          if (sameBoot && snapshot.uptimeSeconds < (first.toldUptime ?? 0)) return;
          const request = requestOf(group);
          for (const warning of group.filter(({ value }) => wouldShow(node, value.processId)))
            this.reviewEarly(warning, request, protectionsOn(node));
        } else if (overdue > LAPSE_SECONDS) {
          this.withdraw(
            group,
            'spared',
            'the warning lapsed: the node or the enforcer was away at the deadline',
          );
        } else if (snapshot) {
          this.acting.add(id);
          await this.act(id, group).finally(() => this.acting.delete(id));
        }
      },
    );
    await Promise.all(work);
  }

  async awaitDeadline(requestId: string): Promise<ReapReport> {
    const { audit, reaper, context } = this.actions;
    const request = audit.request(requestId);
    if (request?.action !== 'warn') throw new InputError(`${requestId} is not a graceful request`);
    while (this.pending().some((warning) => warning.requestId === requestId)) {
      context.machines.refresh();
      await this.protections.wanted.update();
      await this.sweep((warning) => warning.requestId === requestId && !warning.automatic);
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

  cancel({ requestId, ids, user, seconds }: Input<'enforcement.cancelWarning'>, operator: string): void {
    const { state, audit, context } = this.actions;
    if ((requestId ?? ids ?? user) === undefined)
      throw new InputError('say which warnings: a request, a user or processes');
    const keys = ids && new Set(ids.map(processKeyOf));
    // An id is enough to find a warning, even with the TARGETS of another cluster.
    const chosen = ((requestId ?? ids) ? state.everywhere('warning') : this.here()).filter(
      ({ value }) =>
        (requestId ?? value.requestId) === value.requestId &&
        (user ?? value.user) === value.user &&
        (keys?.has(processKeyOf(value.processId)) ?? true),
    );
    if (chosen.length === 0)
      throw new InputError(`no warning of ${user ?? requestId ?? ids?.join(', ')} is pending`);
    const at = context.clock.now();
    const cancellation = {
      operator,
      at,
      until: seconds === undefined ? null : Math.round(at + seconds * 1000),
    };
    if (requestId !== undefined && !ids)
      state.put('cancelled', [[cancellationKeyOf(requestId, user), cancellation]]);
    // The reprieve comes first: from then on the gate lets no signal through, in any console.
    this.protections.reprieves.grant(chosen, cancellation);
    const dueIds = new Set(chosen.map(({ value }) => dueIdOf(value)));
    const sent = new Set(
      [...dueIds]
        .flatMap((id) => audit.entriesOfRequest(id))
        .flatMap(({ event, processId }) =>
          event === 'intent' && processId ? [processKeyOf(processId)] : [],
        ),
    );
    const isSignalled = ({ value }: Warning): boolean => sent.has(processKeyOf(value.processId));
    this.withdraw(
      chosen.filter((warning) => !isSignalled(warning)),
      'spared',
      CANCELLED,
      { operator, action: CANCEL_WARNING },
    );
    if (chosen.some(isSignalled))
      throw new InputError('the deadline has passed, and a signal has gone out; no further one will');
  }

  private here(): Warning[] {
    const all = this.actions.state.everywhere('warning');
    return all.filter(isOnOwnNodes(this.actions.context, all));
  }

  private nodeOf({ processId }: StoredWarning): FleetNode | null {
    const identity = parseProcessId(processId);
    return identity && this.actions.context.fleet.nodeOf(identity);
  }

  /** A slow node's owners may be told after the request was cancelled. Gives the warnings that still stand. */
  private dropCancelled(): Warning[] {
    const { state, context } = this.actions;
    const records = state.everywhere('cancelled');
    const cancellations = new Map(records.map(({ key, value }) => [key, value]));
    const cancellationOf = ({ value: { requestId, user } }: Warning): Cancellation | undefined =>
      cancellations.get(cancellationKeyOf(requestId)) ??
      cancellations.get(cancellationKeyOf(requestId, user));
    const byCancellation = groupBy(this.here(), cancellationOf);
    for (const [cancellation, warnings] of byCancellation) {
      if (!cancellation) continue;
      this.protections.reprieves.grant(warnings, cancellation);
      this.withdraw(warnings, 'spared', CANCELLED, {
        operator: cancellation.operator,
        action: CANCEL_WARNING,
      });
    }
    const pending = new Set(state.everywhere('warning').map(cancellationOf));
    const isSpent = ({ value }: Stored<'cancelled'>): boolean =>
      !pending.has(value) && context.clock.now() - value.at > CANCELLATION_KEPT_MS;
    state.take('cancelled', records.filter(isSpent));
    return byCancellation.get(undefined) ?? [];
  }

  private reviewEarly(warning: Warning, request: GateRequest, protectionsOf: NodeProtections): void {
    const found = this.actions.context.fleet.find(warning.value.processId);
    if (!found || hasEnded(found.process))
      return this.withdraw([warning], 'already-gone', 'it ended before the deadline');
    const protection = gate(
      request,
      protectionsOf(found.process).filter(({ kind }) => LASTING.includes(kind)),
    );
    if (protection) return this.withdraw([warning], 'spared', protection.why);
    const { verdict, reason, explanation } = found.node.view(found.process);
    if (warning.value.override || verdict === 'unknown') return;
    if (verdict !== 'rogue') this.withdraw([warning], 'spared', `it is now ${verdict}: ${explanation}`);
    else if (gainedAllocation(warning.value, reason)) this.withdraw([warning], 'spared', NOW_ALLOCATED);
  }

  private async act(id: string, group: [Warning, ...Warning[]]): Promise<void> {
    const { operator, action, automatic } = group[0].value;
    const warned = new Map(group.map(({ value }) => [processKeyOf(value.processId), value]));
    const overrides = (processId: string): boolean => warned.get(processKeyOf(processId))?.override ?? false;
    const request = requestOf(group);
    const base = automatic
      ? this.ruleScope(request)
      : this.protections.scopeFor(request, { overrides, takesYoung: true });
    const gateOn: ReapScope['gateOn'] = (node) => {
      const ask = base.gateOn(node);
      return (process) =>
        gainedAllocation(warned.get(processKeyOf(node.idOf(process))), node.judgements.get(process)?.reason)
          ? { kind: 'predates-allocation', why: NOW_ALLOCATED }
          : ask(process);
    };
    await this.actions.run({
      id,
      operator,
      action: action.kind,
      deadline: null,
      targets: () =>
        targetsOfIds(
          this.actions.context.fleet,
          group.map(({ value }) => value.processId),
        ),
      scope: { ...base, gateOn },
      takesDescendants: takesDescendants(action),
      procedure: procedureFor(action, (processId) => automatic && this.actions.hadTerm(processId)),
    });
    this.actions.state.take('warning', group);
  }

  private withdraw(
    warnings: readonly Warning[],
    outcome: Outcome,
    detail: string,
    by: { operator?: string; action?: string } = {},
  ): void {
    for (const { value: warning } of this.actions.state.take('warning', warnings)) {
      const { processId, user, args, operator, action } = warning;
      const subject = {
        ...subjectOf(processId, null),
        requestId: dueIdOf(warning),
        user,
        args,
        outcome,
        detail,
      };
      this.actions.recordProtective(by.operator ?? operator, 'outcome', by.action ?? action.kind, [subject]);
    }
  }
}

function cancellationKeyOf(requestId: string, user?: string): string {
  return user === undefined ? requestId : `${requestId} ${user}`;
}

/** The rules go on calling it rogue, since it started before the allocation; but the warning promised otherwise. */
function gainedAllocation(warning: StoredWarning | undefined, reason: string | undefined): boolean {
  return reason === 'predates-allocation' && warning?.reason !== reason && warning?.override !== true;
}
