import { randomUUID } from 'node:crypto';
import type { ReapAction } from '../../../shared/contract/reap';
import { plural } from '../../../shared/format';
import { groupBy } from '../../../shared/group-by';
import type { ProcessView } from '../../../shared/process';
import { operatorOfRule } from '../../../shared/rule-operator';
import { memoised, oncePerObject } from '../../base/memoise';
import { doublingDelay } from '../../base/retry-delay';
import { endsWork, type Rule } from '../../config/policy/enforcement-settings';
import type { FleetNode } from '../../fleet/fleet';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import { A_NOTICE, A_RULE, type GateRequest } from '../../rules/gate';
import { subjectOf } from '../reap/audit-entries';
import type { ReapOrder } from '../reap/execution';
import { planOf } from '../reap/plan';
import { procedureFor } from '../reap/procedures';
import { type ReapScope, obstacleOn } from '../reap/reap-scope';
import { targetsOfIds } from '../reap/selection';
import type { Actions } from './actions';
import type { Breaker } from './breaker';
import { heardFromAllSince, type RogueTest } from './heard-from-all';
import { mention } from './events';
import { MatchTimes } from './match-times';
import { ProcessNotes } from './process-notes';
import { warningKeyOf } from './protections';
import type { Candidate, Respawns } from './respawns';
import type { RogueTracker } from './rogue-tracker';
import type { RuleLimits } from './rule-limits';
import { ruledTreesOf } from './rule-match';
import type { Warnings } from './warnings';

const FIRST_RETRY_MS = 5000;
const LAST_RETRY_MS = 3_600_000;

interface Match extends Candidate {
  root: ProcessView;
  rule: Rule;
  /** The members that the gate lets through. None only for a tree that has come back too often. */
  open: Process[];
  handling: Handling;
}

interface Handling {
  /** The mode and rule that it was handled under. A change starts afresh. */
  terms: string;
  attempts: number;
  retryAt: number;
  /** How many members were protected when it was last looked at. */
  held: number;
}

export interface AutomationParts {
  actions: Actions;
  tracker: RogueTracker;
  breaker: Breaker;
  respawns: Respawns;
  warnings: Warnings;
  ruleLimits: RuleLimits;
  scopeFor(request: GateRequest, as: 'live' | 'shadow'): ReapScope;
}

/** Applies the policy's rules to the rogues in hand. Shadow and live mode differ only in what they do with a match. */
export class Automation {
  private readonly handled = new ProcessNotes<Handling>();
  private readonly busy = new Set<FleetNode>();
  private readonly lastFrames = new WeakMap<FleetNode, number>();
  private readonly timesOn = oncePerObject((_: FleetNode) => new MatchTimes());

  constructor(private readonly parts: AutomationParts) {}

  /** Resolves once the requests that this pass starts have ended. Passes may overlap. */
  async pass(): Promise<void> {
    const { actions, breaker } = this.parts;
    const { mode } = actions;
    if (mode === 'off') return;
    const work = [...groupBy(this.matches(), ({ rule }) => rule)].map(async ([rule, matches]) => {
      if (rule.action === 'notify') for (const match of matches) this.notify(match);
      else if (rule.action === 'limit') await Promise.all(matches.map((match) => this.limit(match)));
      else if (mode === 'shadow') for (const match of matches) this.shadow(match);
      else if (!breaker.halted) await this.act(rule, matches);
    });
    await Promise.all(work);
  }

  private matches(): Match[] {
    const { fleet } = this.parts.actions.context;
    const live = [...fleet.nodes.values()].filter(({ state }) => state === 'live');
    const isHeardFromAll = heardFromAllSince(fleet, this.parts.tracker);
    return live.flatMap((node) => {
      const { snapshot } = node;
      if (!snapshot || node.rogues.length === 0 || this.busy.has(node)) return [];
      if (this.lastFrames.get(node) === snapshot.receivedAt) return [];
      this.lastFrames.set(node, snapshot.receivedAt);
      return this.matchesOn(node, snapshot, isHeardFromAll);
    });
  }

  private matchesOn(node: FleetNode, snapshot: NodeSnapshot, isHeardFromAll: RogueTest): Match[] {
    const { actions, respawns } = this.parts;
    const { fleet, clock } = actions.context;
    const gateFor = memoised((request: GateRequest) => this.parts.scopeFor(request, 'shadow').gateOn(node));
    const times = this.timesOn(node);
    times.startLook(clock.monotonic());
    return ruledTreesOf(node, fleet.policy.enforcement.rules).flatMap(({ tree, rule, isWhole }) => {
      if (!rule || times.heldForMs(`${rule.name} ${node.idOf(tree.root)}`) < rule.for) return [];
      if (!isHeardFromAll(node, tree.root)) return [];
      const root = node.view(tree.root);
      const protections = tree.members.map(gateFor(rule.action === 'notify' ? A_NOTICE : A_RULE));
      const passed = tree.members.filter((_, index) => protections[index] === null);
      if (passed.length === 0 && protections.every((protection) => protection?.kind !== 'respawn')) return [];
      // The gate counts the returns of whole trees, and a branch may be restarted by the rest of its own.
      const isBack = !isWhole && endsWork(rule) && respawns.tooOften()({ node, snapshot, tree });
      const open = isBack ? [] : passed;
      const handling = this.handlingOf(node, tree.root, rule, tree.members.length - open.length);
      return handling.retryAt <= clock.monotonic()
        ? [{ node, snapshot, tree, root, rule, open, handling }]
        : [];
    });
  }

  private handlingOf(node: FleetNode, root: Process, rule: Rule, held: number): Handling {
    const terms = `${this.parts.actions.mode} ${rule.action} ${rule.name}`;
    let handling = this.handled.get(node, root);
    if (handling?.terms !== terms)
      this.handled.set(node, root, (handling = { terms, attempts: 0, retryAt: 0, held }));
    if (held < handling.held) handling.retryAt = 0;
    handling.held = held;
    return handling;
  }

  private notify({ node, tree, root, rule, open, handling }: Match): void {
    const { actions } = this.parts;
    if (!actions.pastOf(root.id).some(({ event, action }) => event === 'notice' && action === rule.action)) {
      const processes = open.map((member) => node.view(member));
      actions.record(
        operatorOfRule(rule.name),
        'notice',
        rule.action,
        processes.map((view) => subjectOf(view.id, view)),
      );
      const message = `${rule.name} matches ${describe(processes, tree.user, root)}`;
      actions.announce({ event: 'notice', message, rule: rule.name, silent: rule.silent, processes });
    }
    handling.retryAt = Infinity;
  }

  private async limit({ node, tree, root, rule, open }: Match): Promise<void> {
    if (open.length === 0) return;
    const lead = node.view(tree.lead);
    await this.parts.ruleLimits.apply(rule, { node, lead, reason: `${mention(lead)}: ${root.explanation}` });
  }

  /** Names what the plan of a live request would take. */
  private shadow({ node, tree, root, rule, open, handling }: Match): void {
    const { actions, breaker } = this.parts;
    const targets = { idsByNode: new Map([[node, open.map((member) => node.idOf(member))]]), refused: [] };
    const isNamed = (id: string): boolean =>
      actions.pastOf(id).some(({ event, action }) => event === 'shadow' && action === rule.action);
    const processes = planOf(actions.context.fleet, targets, this.parts.scopeFor(A_RULE, 'shadow'), true)
      .targets.filter(({ id, verdict }) => verdict === 'rogue' && !isNamed(id))
      .map(({ descendant: _, ...view }) => view);
    if (processes.length > 0) {
      const detail =
        obstacleOn(node) ?? (breaker.halted ? 'the circuit breaker would have to be reset first' : null);
      actions.record(
        operatorOfRule(rule.name),
        'shadow',
        rule.action,
        processes.map((view) => ({ ...subjectOf(view.id, view), detail })),
      );
      const message = `${rule.name} would ${rule.action} ${describe(processes, tree.user, root)}${detail ? `; but ${detail}` : ''}`;
      actions.announce({ event: 'shadow', message, action: rule.action, rule: rule.name, processes });
    }
    handling.retryAt = Infinity;
  }

  private async act(rule: Rule, matches: Match[]): Promise<void> {
    const { actions, respawns, warnings } = this.parts;
    const { fleet, clock } = actions.context;
    respawns.note(matches.filter(({ handling }) => handling.attempts === 0));
    for (const { open, handling } of matches) if (open.length === 0) handling.retryAt = Infinity;
    const wanted = matches.filter(({ open }) => open.length > 0);
    if (wanted.length === 0) return;
    const ids = wanted.flatMap(({ node, open }) => open.map((member) => node.idOf(member)));
    const action: ReapAction = { kind: 'terminate', graceSeconds: fleet.policy.enforcement.grace / 1000 };
    const id = randomUUID();
    const request: GateRequest = { by: 'rule', overruled: new Set([warningKeyOf(id)]) };
    const order: ReapOrder = {
      id,
      operator: operatorOfRule(rule.name),
      action: action.kind,
      deadline: null,
      targets: () => targetsOfIds(fleet, ids),
      scope: this.parts.scopeFor(request, 'live'),
      takesDescendants: true,
      procedure: procedureFor(action, (processId) => actions.hadTerm(processId)),
    };
    for (const { node } of wanted) this.busy.add(node);
    try {
      await actions.run(
        rule.action === 'warn' ? warnings.graceful(order, action, rule.deadline / 1000, request) : order,
      );
    } finally {
      for (const { node, handling } of wanted) {
        this.busy.delete(node);
        handling.retryAt =
          clock.monotonic() + doublingDelay(handling.attempts++, FIRST_RETRY_MS, LAST_RETRY_MS);
      }
    }
  }
}

function describe(processes: readonly ProcessView[], user: string, root: ProcessView): string {
  return `${plural(processes.length, 'process')} of ${user} on ${root.host}, from ${mention(root)}`;
}
