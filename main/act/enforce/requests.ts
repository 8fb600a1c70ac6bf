import pLimit from 'p-limit';
import type {
  NodeActionResult,
  PlanRequest,
  ReapPlan,
  ReapReport,
  ReapRequest,
} from '../../../shared/contract/reap';
import { messageOf } from '../../../shared/errors';
import { groupBy } from '../../../shared/group-by';
import { processKeyOf } from '../../../shared/process';
import { type FleetNode, withProcesses } from '../../fleet/fleet';
import { nodesNamed } from '../../fleet/nodes-named';
import type { Process } from '../../node/model/snapshot';
import { gate, overruledBy } from '../../rules/gate';
import type { ReapOrder } from '../reap/execution';
import { planOf } from '../reap/plan';
import { procedureFor, takesDescendants } from '../reap/procedures';
import type { ReapScope } from '../reap/reap-scope';
import { type Finding, selectedBy, targetsOfIds, type Targets } from '../reap/selection';
import type { Actions } from './actions';
import type { Pauses } from './pauses';
import { type Protections, warningKeyOf } from './protections';
import type { Warnings } from './warnings';

/** Each holds a copy of all of a node's processes. */
const PLANS_AT_ONCE = 16;

function unseen({ host }: FleetNode, ids: readonly string[]): Targets {
  const detail = `${host.name} has stopped answering, so its verdicts cannot be checked`;
  return { idsByNode: new Map(), refused: ids.map((id) => ({ id, view: null, outcome: 'denied', detail })) };
}

function withinOwner(scope: ReapScope, user: string | undefined): ReapScope {
  if (user === undefined) return scope;
  const gateOn: ReapScope['gateOn'] = (node) => {
    const ask = scope.gateOn(node);
    return (process) =>
      node.view(process).user === user ? ask(process) : { kind: 'caution', why: `it is not ${user}'s` };
  };
  return { ...scope, gateOn };
}

/** What an operator asks for by hand. */
export class Requests {
  /** The log has a request only once its targets are known. */
  private readonly underWay = new Map<string, Promise<ReapReport>>();

  constructor(
    private readonly actions: Actions,
    private readonly protections: Protections,
    private readonly warnings: Warnings,
    private readonly pauses: Pauses,
    /** For an owner's own requests, which leave a descendant of any other user alone. */
    private readonly onlyOf?: string,
  ) {}

  async plan(request: PlanRequest): Promise<ReapPlan> {
    const overruled = new Set<string>();
    const scope = this.scopeFor(request, overruled);
    await scope.prepare();
    const { fleet } = this.actions.context;
    const { idsByNode, refused } = await this.withCandidates(request, () => this.targets(request, overruled));
    const planFor = (targets: Targets): ReapPlan =>
      planOf(fleet, targets, scope, takesDescendants(request.action));
    const plans = await pLimit(PLANS_AT_ONCE).map(idsByNode, ([node, ids]) =>
      node.withAllProcesses(() =>
        planFor(
          node.shows({ all: true }) ? { idsByNode: new Map([[node, ids]]), refused: [] } : unseen(node, ids),
        ),
      ),
    );
    plans.unshift(planFor({ idsByNode: new Map(), refused }));
    return {
      targets: plans.flatMap(({ targets }) => targets),
      skipped: plans.flatMap(({ skipped }) => skipped),
    };
  }

  run(request: ReapRequest, operator: string): Promise<ReapReport> {
    const running = this.carryOut(request, operator).finally(() => this.underWay.delete(request.requestId));
    this.underWay.set(request.requestId, running);
    return running;
  }

  lookUp(requestId: string): Promise<ReapReport | null> {
    return this.underWay.get(requestId) ?? this.actions.reaper.lookUp(requestId);
  }

  private async carryOut(request: ReapRequest, operator: string): Promise<ReapReport> {
    const { requestId, action, warnSeconds } = request;
    const overruled = new Set([warningKeyOf(requestId)]);
    const order: ReapOrder = {
      id: requestId,
      operator,
      action: action.kind,
      deadline: null,
      targets: () => this.targets(request, overruled),
      scope: withinOwner(this.scopeFor(request, overruled), this.onlyOf),
      takesDescendants: takesDescendants(action),
      procedure: procedureFor(action),
    };
    await order.scope.prepare();
    return this.withCandidates(request, () =>
      this.actions.run(
        warnSeconds === undefined
          ? order
          : this.warnings.graceful(order, action, warnSeconds, { by: 'operator', overruled }),
      ),
    );
  }

  /** With a reason it drains; with null it resumes. One node at a time, to spare the scheduler. */
  async setDrained(hosts: string[], reason: string | null, operator: string): Promise<NodeActionResult[]> {
    const { fleet } = this.actions.context;
    const action = reason === null ? 'resume-node' : 'drain-node';
    const results: NodeActionResult[] = [];
    for (const host of nodesNamed(fleet, hosts).map((node) => node.host.name)) {
      this.actions.record(operator, 'node', action, [{ host, detail: reason }]);
      const asked = reason === null ? fleet.schedulers.resume(host) : fleet.schedulers.drain(host, reason);
      const error = await asked.then(() => null, messageOf);
      this.actions.record(operator, 'node', action, [
        { host, outcome: error === null ? 'applied' : 'denied', detail: error },
      ]);
      results.push({ host, error });
    }
    return results;
  }

  /** While the work lasts, the nodes show all that the request may pick, and what protects it. */
  private async withCandidates<Value>(
    { selection, action, despitePolicy }: PlanRequest,
    work: () => Value | Promise<Value>,
  ): Promise<Value> {
    const paused = selection.kind === 'rogues' && action.kind === 'resume' ? await this.pauses.stopped() : [];
    await this.protections.wanted.update();
    const ids = [...(selection.kind === 'ids' ? selection.ids : paused), ...despitePolicy];
    return withProcesses(this.actions.context.fleet, ids, work);
  }

  /** Adds to `overruled` the protections that stand now and that this way of picking passes. */
  private targets({ selection, action, despitePolicy }: PlanRequest, overruled: Set<string>): Targets {
    const { fleet } = this.actions.context;
    const resumes = action.kind === 'resume';
    const candidatesOn = (node: FleetNode): readonly Process[] =>
      resumes ? [...new Set([...node.rogues, ...this.pauses.on(node)])] : node.rogues;
    const ids = selection.kind === 'ids' ? selection.ids : selectedBy(fleet, selection, candidatesOn);
    if (resumes) return targetsOfIds(fleet, ids);

    const picked =
      selection.kind === 'rogues' || selection.bulk ? 'in-bulk' : selection.override ? 'regardless' : 'by-id';
    const despite = groupBy(
      despitePolicy.flatMap((id) => fleet.find(id) ?? []),
      ({ node }) => node,
    );
    const leftOut: Finding[] = [];
    for (const [node, found] of groupBy(
      ids.flatMap((id) => fleet.find(id) ?? []),
      (each) => each.node,
    )) {
      const protectionsOf = this.protections.on(node);
      const keys = [
        ...node.rogues.flatMap((rogue) => overruledBy('in-bulk', protectionsOf(rogue))),
        ...found.flatMap(({ process }) => overruledBy(picked, protectionsOf(process))),
        ...(despite.get(node) ?? []).flatMap(({ process }) =>
          protectionsOf(process).flatMap(({ kind, key }) => (kind === 'policy' ? [key] : [])),
        ),
      ];
      for (const key of keys) overruled.add(key);
      const spared = found.flatMap(({ process }): Finding[] => {
        const protection = gate({ by: 'operator', overruled }, protectionsOf(process));
        const view = node.view(process);
        return protection
          ? [{ id: view.id, view, outcome: 'spared', detail: protection.why, protection: protection.kind }]
          : [];
      });
      // A node on which nothing goes need not hear of it.
      if (selection.kind === 'rogues' && spared.length === found.length) leftOut.push(...spared);
    }
    const leftOutIds = new Set(leftOut.map(({ id }) => id));
    const { idsByNode, refused } = targetsOfIds(
      fleet,
      ids.filter((id) => !leftOutIds.has(id)),
    );
    return { idsByNode, refused: [...refused, ...leftOut] };
  }

  private scopeFor({ selection, action }: PlanRequest, overruled: ReadonlySet<string>): ReapScope {
    const overridden = new Set(
      selection.kind === 'ids' && selection.override ? selection.ids.map(processKeyOf) : [],
    );
    const isOverridden = (id: string): boolean => overridden.has(processKeyOf(id));
    if (action.kind !== 'resume')
      return this.protections.scopeFor(
        { by: 'operator', overruled },
        { overrides: isOverridden, takesYoung: true },
      );
    // A pause can always be undone, whatever the verdict has become. A scheduler's own suspension cannot.
    const overrides = (id: string): boolean => isOverridden(id) || this.pauses.wasPaused(id);
    return { overrides, takesYoung: true, prepare: () => Promise.resolve(), gateOn: () => () => null };
  }
}
