import type {
  NodeActionResult,
  ReapAction,
  ReapPlan,
  ReapReport,
  ReapRequest,
  Selection,
} from '../../shared/contract/reap';
import { messageOf } from '../../shared/errors';
import type { Order } from '../reap/execution';
import { ROGUES_ONLY, type Mandate } from '../reap/mandate';
import { planOf } from '../reap/plan';
import { procedureFor, takesDescendants } from '../reap/procedures';
import { nodesNamed, targetsOf, type Targets } from '../reap/selection';
import type { Desk } from './desk';
import type { Warnings } from './warnings';

/** What an operator asks for by hand. */
export class Requests {
  constructor(
    private readonly desk: Desk,
    private readonly warnings: Warnings,
  ) {}

  plan(selection: Selection, action: ReapAction): ReapPlan {
    const mandate = this.mandateFor(selection, action);
    return planOf(this.desk.context.fleet, this.targets(selection), mandate, takesDescendants(action));
  }

  run({ requestId, selection, action, warnSeconds }: ReapRequest, operator: string): Promise<ReapReport> {
    const order: Order = {
      id: requestId,
      operator,
      action: action.kind,
      deadline: null,
      targets: () => this.targets(selection),
      mandate: this.mandateFor(selection, action),
      takesDescendants: takesDescendants(action),
      procedure: procedureFor(action),
    };
    return this.desk.run(
      warnSeconds === undefined ? order : this.warnings.graceful(order, action, warnSeconds),
    );
  }

  /** With a reason it drains; with null it resumes. One node at a time, to spare the scheduler. */
  async setDrained(hosts: string[], reason: string | null, operator: string): Promise<NodeActionResult[]> {
    const { fleet } = this.desk.context;
    const action = reason === null ? 'resume-node' : 'drain-node';
    const results: NodeActionResult[] = [];
    for (const host of nodesNamed(fleet, hosts).map((node) => node.host.name)) {
      this.desk.record(operator, 'node', action, [{ host, detail: reason }]);
      const asked = reason === null ? fleet.schedulers.resume(host) : fleet.schedulers.drain(host, reason);
      const error = await asked.then(() => null, messageOf);
      this.desk.record(operator, 'node', action, [
        { host, outcome: error === null ? 'applied' : 'denied', detail: error },
      ]);
      results.push({ host, error });
    }
    return results;
  }

  private targets(selection: Selection): Targets {
    return targetsOf(this.desk.context.fleet, selection, (node) => this.desk.snoozedOn(node));
  }

  private mandateFor(selection: Selection, action: ReapAction): Mandate {
    const overridden = new Set(selection.kind === 'ids' && selection.override ? selection.ids : []);
    // A pause can always be undone, whatever the verdict has become. A scheduler's own suspension cannot.
    const undoesPause = (id: string): boolean => action.kind === 'resume' && this.wasPaused(id);
    return { ...ROGUES_ONLY, overrides: (id) => overridden.has(id) || undoesPause(id) };
  }

  private wasPaused(id: string): boolean {
    const last = this.desk.audit
      .entriesOfProcess(id)
      .findLast(
        ({ action, outcome }) => action === 'pause' || (action === 'resume' && outcome === 'applied'),
      );
    return last?.action === 'pause' && (last.outcome === 'applied' || last.outcome === 'unconfirmed');
  }
}
