import { randomUUID } from 'node:crypto';
import type { ReapAction } from '../../shared/contract/reap';
import { plural } from '../../shared/format';
import type { ProcessView } from '../../shared/process';
import type { FleetNode } from '../fleet/fleet';
import type { Process } from '../model/snapshot';
import { subjectOf } from '../reap/audit-entries';
import type { Order } from '../reap/execution';
import { procedureFor } from '../reap/procedures';
import { targetsOfIds } from '../reap/selection';
import { rogueTreesOf } from '../views/rogue-trees';
import type { Breaker } from './breaker';
import type { Desk } from './desk';
import { mention } from './events';
import { groupBy } from '../../shared/group-by';
import type { Candidate, Respawns } from './respawns';
import type { Restraints } from './restraints';
import type { RogueTracker } from './rogue-tracker';
import { ruleFor } from './rule-match';
import type { Rule } from './settings';
import { CANCEL_WARNING, type Warnings } from './warnings';

const FIRST_RETRY_MS = 5000;
const LAST_RETRY_MS = 3_600_000;

interface Match extends Candidate {
  root: ProcessView;
  rule: Rule;
}

interface Handling {
  /** The mode and rule that it was handled under. A change starts afresh. */
  terms: string;
  attempts: number;
  retryAt: number;
}

export interface AutomationParts {
  desk: Desk;
  tracker: RogueTracker;
  breaker: Breaker;
  restraints: Restraints;
  respawns: Respawns;
  warnings: Warnings;
}

/** Applies the policy's rules to the rogues in hand. */
export class Automation {
  private readonly handled = new WeakMap<Process, Handling>();
  private readonly busy = new Set<FleetNode>();
  private readonly lastFrames = new WeakMap<FleetNode, number>();

  constructor(private readonly parts: AutomationParts) {}

  /** Resolves once the requests that this pass starts have ended. Passes may overlap. */
  async pass(): Promise<void> {
    const { desk, breaker } = this.parts;
    const { mode } = desk.context.fleet.policy.enforcement;
    if (mode === 'off') return;
    const work = [...groupBy(this.matches(), ({ rule }) => rule)].map(async ([rule, matches]) => {
      if (rule.action === 'notify' || mode === 'shadow') for (const match of matches) this.report(match);
      else if (!breaker.halted) await this.act(rule, matches);
    });
    await Promise.all(work);
  }

  private matches(): Match[] {
    const { desk, tracker, restraints, warnings } = this.parts;
    const { fleet, clock } = desk.context;
    const live = [...fleet.nodes.values()].filter(({ state }) => state === 'live');
    // The breaker must have heard from every node before the first of them is acted on.
    const heardFromAll = live.reduce(
      (least, { snapshot }) => Math.min(least, snapshot?.requestedAt ?? 0),
      Infinity,
    );
    const isSettled = (node: FleetNode, process: Process): boolean =>
      (tracker.rogueSince(node, process) ?? Infinity) + 2 * fleet.intervalMs <= heardFromAll;
    const warned = new Set(warnings.pending().map(({ processId }) => processId));
    return live.flatMap((node) => {
      const { snapshot } = node;
      if (!snapshot || node.rogues.length === 0 || this.busy.has(node)) return [];
      if (this.lastFrames.get(node) === snapshot.receivedAt || restraints.onNode(node) !== null) return [];
      this.lastFrames.set(node, snapshot.receivedAt);
      return rogueTreesOf(node).flatMap((tree) => {
        if (!isSettled(node, tree.root) || restraints.isSnoozed(node, tree.root)) return [];
        if (tree.members.some((member) => warned.has(node.idOf(member)))) return [];
        const root = node.view(tree.root);
        const rule = ruleFor(fleet.policy.enforcement.rules, root, tree.holdings);
        if (!rule) return [];
        const match = { node, snapshot, tree, root, rule };
        return this.handlingOf(match).retryAt <= clock.monotonic() ? [match] : [];
      });
    });
  }

  private handlingOf({ tree, rule }: Match): Handling {
    const terms = `${this.parts.desk.context.fleet.policy.enforcement.mode} ${rule.action} ${rule.name}`;
    let handling = this.handled.get(tree.root);
    if (handling?.terms !== terms) {
      handling = { terms, attempts: 0, retryAt: 0 };
      this.handled.set(tree.root, handling);
    }
    return handling;
  }

  private report(match: Match): void {
    const { desk } = this.parts;
    const { node, tree, root, rule } = match;
    const event = rule.action === 'notify' ? 'notice' : 'shadow';
    const past = desk.audit.entriesOfProcess(root.id);
    if (!past.some((entry) => entry.event === event && entry.action === rule.action)) {
      const processes = tree.members.map((member) => node.view(member));
      desk.record(
        operatorOf(rule),
        event,
        rule.action,
        processes.map((view) => subjectOf(view.id, view)),
      );
      const what = `${plural(processes.length, 'process')} of ${tree.user} on ${root.host}, from ${mention(root)}`;
      const common = { rule: rule.name, processes };
      desk.announce(
        event === 'notice'
          ? { event, message: `${rule.name} matches ${what}`, ...common }
          : { event, message: `${rule.name} would ${rule.action} ${what}`, action: rule.action, ...common },
      );
    }
    this.handlingOf(match).retryAt = Infinity;
  }

  private async act(rule: Rule, matches: Match[]): Promise<void> {
    const { desk, restraints, warnings } = this.parts;
    const { fleet, clock } = desk.context;
    const wanted = this.screen(matches);
    if (wanted.length === 0) return;
    const ids = wanted.flatMap(({ node, tree }) => tree.members.map((member) => node.idOf(member)));
    const action: ReapAction = { kind: 'terminate', graceSeconds: fleet.policy.enforcement.grace / 1000 };
    const order: Order = {
      id: randomUUID(),
      operator: operatorOf(rule),
      action: action.kind,
      deadline: null,
      targets: () => targetsOfIds(fleet, ids),
      mandate: restraints.mandate,
      takesDescendants: true,
      procedure: procedureFor(action, (id) => desk.hadTerm(id)),
    };
    for (const { node } of wanted) this.busy.add(node);
    try {
      await desk.run(rule.action === 'warn' ? warnings.graceful(order, action, rule.deadline / 1000) : order);
    } finally {
      for (const match of wanted) {
        this.busy.delete(match.node);
        const handling = this.handlingOf(match);
        handling.retryAt =
          clock.monotonic() + Math.min(FIRST_RETRY_MS * 2 ** handling.attempts++, LAST_RETRY_MS);
      }
    }
  }

  /** Leaves out, for good, what KILL could not end, what an operator reprieved, and what keeps coming back. */
  private screen(matches: Match[]): Match[] {
    const { desk, respawns } = this.parts;
    const open = matches.filter(({ root }) =>
      desk.audit
        .entriesOfProcess(root.id)
        .every(({ outcome, action }) => outcome !== 'survived' && action !== CANCEL_WARNING),
    );
    const isRetry = (match: Match): boolean => this.handlingOf(match).attempts > 0;
    const wanted = new Set([
      ...open.filter(isRetry),
      ...respawns.screen(open.filter((match) => !isRetry(match))),
    ]);
    for (const match of matches) if (!wanted.has(match)) this.handlingOf(match).retryAt = Infinity;
    return [...wanted];
  }
}

function operatorOf(rule: Rule): string {
  return `policy:${rule.name}`;
}
