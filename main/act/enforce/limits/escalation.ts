import { randomUUID } from 'node:crypto';
import type { Caps, LimitResult, Offence, Standing } from '../../../../shared/contract/limits';
import { InputError } from '../../../../shared/errors';
import { groupBy } from '../../../../shared/group-by';
import { type ProcessView, processKeyOf } from '../../../../shared/process';
import { operatorOfRule } from '../../../../shared/rule-operator';
import type { EscalationStep } from '../../../config/policy/escalation-settings';
import type { FleetNode } from '../../../fleet/fleet';
import type { GateRequest } from '../../../rules/gate';
import type { ReapOrder } from '../../reap/execution';
import { procedureFor } from '../../reap/procedures';
import { targetsOfIds } from '../../reap/selection';
import type { AutomationParts } from '../automation';
import { heardFromAllSince } from '../heard-from-all';
import { mention } from '../events';
import { ESCALATION_KEY, warningKeyOf } from '../protections';
import type { Limits } from './limits';
import { type LoginUse, loginUseQuery } from './login-use';
import type { StoredStanding } from './records';
import { capsOf, describeStep, durationOf, faded } from './steps';
import { tellUser } from './tell-user';

export const ESCALATION_OPERATOR = operatorOfRule('escalation');
const LOOK_MS = 2000;
const RETRY_MS = 60_000;
const CHART_POINTS = 120;
const OFFENCES_KEPT = 10;

type Parts = Pick<AutomationParts, 'actions' | 'tracker' | 'breaker' | 'warnings' | 'scopeFor'> & {
  limits: Limits;
};

/** One user who is over the allowance on one node, with the processes that make it so. */
interface Overrun {
  node: FleetNode;
  user: string;
  culprits: ProcessView[];
  use: LoginUse;
}

/** Takes users who stay over a login node's allowance up the policy's steps, on whichever login node they do so. */
export class Escalation {
  private readonly charts = new Map<string, Offence['use']>();
  private readonly busy = new Set<string>();
  private readonly triedAt = new Map<string, number>();
  private lookedAt = -Infinity;

  constructor(private readonly parts: Parts) {}

  /** Resolves once what this pass starts has ended. Passes may overlap. */
  async pass(): Promise<void> {
    const { actions, breaker } = this.parts;
    const { fleet, clock } = actions.context;
    if (actions.mode === 'off' || this.settings.steps.length === 0) return;
    if (clock.monotonic() - this.lookedAt < LOOK_MS) return;
    this.lookedAt = clock.monotonic();
    const uses = (await fleet.ask(loginUseQuery, null)).flat();
    this.chart(uses);
    this.forgetFaded();
    if (actions.mode === 'enforce' && breaker.halted) return;
    const work = [...groupBy(this.overruns(uses), ({ user }) => user)].map(async ([user, overruns]) => {
      if (this.busy.has(user)) return;
      this.busy.add(user);
      try {
        for (const overrun of overruns) await this.consider(overrun);
      } finally {
        this.busy.delete(user);
      }
    });
    await Promise.all(work);
  }

  standings(user?: string): Standing[] {
    const { state, context } = this.parts.actions;
    const { steps, fade } = this.settings;
    return [...state.all('standing').values()]
      .filter((standing) => (user ?? standing.user) === standing.user)
      .map((standing) => ({
        user: standing.user,
        ...faded(standing, fade, context.clock.now()),
        steps: steps.map((step) => describeStep(step)),
        shadow: standing.shadow,
        offences: standing.offences,
      }))
      .filter(({ step }) => step > 0)
      .sort((a, b) => b.step - a.step || a.user.localeCompare(b.user));
  }

  async forgive(user: string, operator: string): Promise<LimitResult[]> {
    const { actions, limits, warnings } = this.parts;
    const { state, context } = actions;
    const standing = state.all('standing').get(user);
    const [last] = standing?.offences ?? [];
    if (!standing || !last) throw new InputError(`${user} has no offence to forgive`);
    // Kept at step 0, so that an overrun which goes on has its whole time again.
    const until = context.clock.now();
    state.put('standing', [[user, { user, step: 0, until, shadow: standing.shadow, offences: [] }]]);
    const message = `${operator} forgave ${user}, who was at step ${standing.step}`;
    actions.recordProtective(operator, 'limit', 'forgive', [{ user, host: last.host, detail: message }]);
    const about = { user, host: last.host, operator, reason: last.reason };
    actions.announce({ event: 'forgiven', message, ...about, until: new Date(until).toISOString() });
    const lifting = limits.lift({ user, setBy: ESCALATION_OPERATOR }, operator);
    const pending = warnings
      .pending()
      .filter((each) => each.user === user && each.operator === ESCALATION_OPERATOR);
    const seconds = Math.max(1, context.fleet.policy.loginNodes.forMs / 1000);
    if (pending.length > 0)
      warnings.cancel({ ids: pending.map(({ processId }) => processId), seconds }, operator);
    return lifting;
  }

  private get settings(): { steps: readonly EscalationStep[]; fade: number } {
    return this.parts.actions.context.fleet.policy.enforcement.escalation;
  }

  /** Keeps twice the allowed time, so that the chart shows how an overrun began. */
  private chart(uses: readonly LoginUse[]): void {
    const spacing = (2 * this.parts.actions.context.fleet.policy.loginNodes.forMs) / CHART_POINTS;
    const earlier = new Map(this.charts);
    this.charts.clear();
    for (const { host, user, at, cpuPercent, memoryBytes } of uses) {
      const points = earlier.get(`${host} ${user}`) ?? [];
      if (at > (points.at(-1)?.at ?? 0) + spacing) points.push({ at, cpuPercent, memoryBytes });
      this.charts.set(`${host} ${user}`, points.slice(-CHART_POINTS));
    }
  }

  private forgetFaded(): void {
    const { state, context } = this.parts.actions;
    const before = context.clock.now() - context.fleet.policy.loginNodes.forMs;
    const isOver = (standing: StoredStanding): boolean =>
      standing.until < before && faded(standing, this.settings.fade, context.clock.now()).step === 0;
    state.take(
      'standing',
      state
        .everywhere('standing')
        .filter(({ cluster, value }) => cluster === context.cluster.id && isOver(value)),
    );
    for (const [key, at] of this.triedAt)
      if (at < context.clock.monotonic() - RETRY_MS) this.triedAt.delete(key);
  }

  private overruns(uses: readonly LoginUse[]): Overrun[] {
    const { actions, tracker } = this.parts;
    const { fleet } = actions.context;
    const isHeardFromAll = heardFromAllSince(fleet, tracker);
    return uses.flatMap((use) => {
      const node = fleet.nodes.get(use.host);
      if (node?.state !== 'live') return [];
      const culprits = node.rogues
        .filter((rogue) => isHeardFromAll(node, rogue))
        .map((rogue) => node.view(rogue))
        .filter(({ user, reason }) => user === use.user && reason === 'over-limit');
      return culprits.length > 0 ? [{ node, user: use.user, culprits, use }] : [];
    });
  }

  /** The gate's answer: null if it lets the step have any of the culprits. */
  private objection({ node, culprits }: Overrun, step: EscalationStep): string | null {
    const { actions } = this.parts;
    // A caution is against ending a process, so it does not keep one from being slowed down.
    const isGentle = step.action === 'notify' || step.action === 'limit';
    const cautions = isGentle ? culprits.map(({ id }) => `caution ${processKeyOf(id)}`) : [];
    const request: GateRequest = { by: 'rule', overruled: new Set([ESCALATION_KEY, ...cautions]) };
    const gate = this.parts.scopeFor(request, actions.mode === 'shadow' ? 'shadow' : 'live').gateOn(node);
    const answers = culprits
      .flatMap(({ id }) => actions.context.fleet.find(id) ?? [])
      .map(({ process }) => gate(process));
    return answers.includes(null) ? null : (answers[0]?.why ?? 'the overrun has ended');
  }

  private async consider(overrun: Overrun): Promise<void> {
    const { actions } = this.parts;
    const { fleet, clock } = actions.context;
    const { steps, fade } = this.settings;
    const [now, shadow] = [clock.now(), actions.mode === 'shadow'];
    const stored = actions.state.all('standing').get(overrun.user);
    // What was earned in shadow mode, where nobody was told, counts for nothing once the rules are live.
    const standing = stored?.shadow === shadow || shadow ? stored : undefined;
    if (standing && now < standing.until + fleet.policy.loginNodes.forMs) {
      const [step, tried] = [steps[standing.step - 1], `${overrun.node.host.name} ${overrun.user}`];
      // Moving to another login node is no way out of a limit.
      if (shadow || step?.action !== 'limit' || now >= standing.until || this.triedAt.has(tried)) return;
      if (this.objection(overrun, step) === null) await this.carryOut(overrun, step, standing, false);
      return;
    }
    const number = Math.min(steps.length, (standing ? faded(standing, fade, now).step : 0) + 1);
    const step = steps[number - 1];
    if (!step || this.objection(overrun, step) !== null) return;
    const climbed = this.climb(overrun, step, number, standing?.offences ?? []);
    if (!shadow) await this.carryOut(overrun, step, climbed, true);
  }

  private climb(overrun: Overrun, step: EscalationStep, number: number, earlier: Offence[]): StoredStanding {
    const { actions } = this.parts;
    const { user, culprits, use } = overrun;
    const { host, allowance, cpuPercent, memoryBytes } = use;
    const [at, shadow] = [actions.context.clock.now(), actions.mode === 'shadow'];
    const [action, steps] = [describeStep(step, allowance), this.settings.steps.length];
    const reason = `${culprits[0]?.explanation}, mostly by ${culprits.slice(0, 3).map(mention).join(', ')}`;
    const charted = (this.charts.get(`${host} ${user}`) ?? []).filter((point) => point.at < use.at);
    const offence = {
      at,
      host,
      step: number,
      action,
      reason,
      allowance,
      use: [...charted, { at: use.at, cpuPercent, memoryBytes }],
    };
    const offences = [offence, ...earlier].slice(0, OFFENCES_KEPT);
    const standing = { user, step: number, until: at + durationOf(step), shadow, offences };
    const message = `${user} ${shadow ? 'would be' : 'is'} at step ${number} of ${steps} on ${host}: ${action}`;
    const entry = { host, user, evidence: reason, detail: message };
    actions.record(ESCALATION_OPERATOR, shadow ? 'shadow' : 'limit', shadow ? step.action : 'step', [entry]);
    actions.state.put('standing', [[user, standing]]);
    const until = new Date(standing.until).toISOString();
    const about = { message, action: step.action, user, host, operator: ESCALATION_OPERATOR, reason, until };
    actions.announce(
      shadow
        ? { event: 'shadow', message, action: step.action, rule: 'escalation', processes: culprits }
        : { event: 'step', ...about, step: number, steps },
    );
    return standing;
  }

  private async carryOut(
    overrun: Overrun,
    step: EscalationStep,
    standing: StoredStanding,
    isNew: boolean,
  ): Promise<void> {
    const { actions, limits } = this.parts;
    const { node, user, culprits, use } = overrun;
    const reason = standing.offences[0]?.reason ?? '';
    if (step.action === 'warn' || step.action === 'reap') return this.end(overrun, step);
    if (step.action === 'limit') {
      const caps: Caps = capsOf(step, use.allowance);
      const objection = (): string | null => this.objection(overrun, step);
      const order = {
        node,
        user,
        caps,
        until: standing.until,
        operator: ESCALATION_OPERATOR,
        reason,
        objection,
      };
      this.triedAt.set(`${use.host} ${user}`, actions.context.clock.monotonic());
      const { outcome } = await limits.impose({ ...order, automatic: true });
      // Where no limit can be set, the user still hears of the step.
      if (outcome !== 'denied' || !isNew) return;
    }
    const next = this.settings.steps[Math.min(standing.step, this.settings.steps.length - 1)];
    const outlook =
      next && next.action !== 'notify' ? [`If it goes on: ${describeStep(next, use.allowance)}.`] : [];
    const uid = culprits[0]?.uid ?? null;
    if (uid !== null)
      await tellUser(node, uid, [`Rackwarden: ${reason}.`, 'Please run this as a job.', ...outlook]);
  }

  private async end({ culprits }: Overrun, step: EscalationStep): Promise<void> {
    const { actions, warnings } = this.parts;
    const { fleet } = actions.context;
    const [id, ids] = [randomUUID(), culprits.map((culprit) => culprit.id)];
    const request: GateRequest = { by: 'rule', overruled: new Set([ESCALATION_KEY, warningKeyOf(id)]) };
    const action = { kind: 'terminate', graceSeconds: fleet.policy.enforcement.grace / 1000 } as const;
    const order: ReapOrder = {
      id,
      action: action.kind,
      operator: ESCALATION_OPERATOR,
      scope: this.parts.scopeFor(request, 'live'),
      targets: () => targetsOfIds(fleet, ids),
      procedure: procedureFor(action, (processId) => actions.hadTerm(processId)),
      deadline: null,
      takesDescendants: true,
    };
    await actions.run(
      step.action === 'warn' ? warnings.graceful(order, action, step.deadlineMs / 1000, request) : order,
    );
  }
}
