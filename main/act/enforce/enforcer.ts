import type { EnforcementStatus } from '../../../shared/contract/enforcement';
import { messageOf } from '../../../shared/errors';
import type { ClusterContext } from '../../cluster/context';
import { noteMachines } from '../../cluster/machines/note-machines';
import type { Fleet, FleetNode } from '../../fleet/fleet';
import type { GateRequest, Protection } from '../../rules/gate';
import type { ReapScope } from '../reap/reap-scope';
import { Actions } from './actions';
import { Automation } from './automation';
import { Breaker } from './breaker';
import { EnforcerLock } from './enforcer-lock';
import type { Happening } from './events';
import { Escalation } from './limits/escalation';
import { Limits } from './limits/limits';
import { FlagRules } from './flag-rules';
import { JobRules } from './job-rules';
import { observeFleet } from './observer';
import { Pauses } from './pauses';
import { Protections } from './protections';
import { Respawns } from './respawns';
import { RogueTracker } from './rogue-tracker';
import { type RuleLimitParts, RuleLimits } from './rule-limits';
import { StartUp } from './start-up';
import { Warnings } from './warnings';

const TICK_MS = 1000;
/** A fault that comes with each attempt, such as a full disk, is one problem and not one a second. */
const PROBLEM_LINGERS_MS = 30_000;

const PROBLEMS = {
  recovery: 'Interrupted reaps cannot be looked into',
  enforcement: 'Automatic action is held up',
  'machines-saved': 'Other consoles will know these nodes by name alone',
  limits: 'Limits cannot be kept or lifted',
  following: 'Snoozes and cancellations cannot follow their trees',
};

/** Everything that acts on a cluster, by hand or by itself. */
export class Enforcer {
  readonly actions: Actions;
  readonly breaker: Breaker;
  readonly protections: Protections;
  readonly warnings: Warnings;
  readonly pauses: Pauses;
  readonly limits: Limits;
  readonly escalation: Escalation;
  readonly jobRules: JobRules;
  private readonly respawns: Respawns;
  private readonly enforcerLock: EnforcerLock;
  private readonly automation: Automation;
  private readonly flagRules: FlagRules;
  private startUp: StartUp | null = null;
  private timer: NodeJS.Timeout | undefined;
  private readonly failedAt = new Map<string, number>();
  private stopNoting: (() => void) | null = null;
  private closing: Promise<void> | null = null;

  constructor(private readonly context: ClusterContext) {
    const actions = (this.actions = new Actions(context));
    const tracker = new RogueTracker();
    const breaker = (this.breaker = new Breaker(actions));
    const respawns = (this.respawns = new Respawns(actions));
    const protections = (this.protections = new Protections(actions, respawns));
    const enforcerLock = (this.enforcerLock = new EnforcerLock(actions));
    const scopeFor = (request: GateRequest, as: 'live' | 'shadow' = 'live'): ReapScope =>
      // Never `unknown`, not even a rogue's young children: they go once they are old enough.
      protections.scopeFor(request, { overrides: () => false, takesYoung: false }, (node) =>
        this.haltsOn(node, as),
      );
    const warnings = (this.warnings = new Warnings(actions, protections, scopeFor));
    this.pauses = new Pauses(actions);
    const limits = (this.limits = new Limits(actions));
    this.escalation = new Escalation({ actions, tracker, breaker, warnings, limits, scopeFor });
    const protectionsOf: RuleLimitParts['protectionsOf'] = (node, user, as) => [
      ...protections.ofUser(node, user),
      ...this.haltsOn(node, as),
    ];
    const ruleLimits = new RuleLimits({ actions, breaker, limits, protectionsOf });
    this.automation = new Automation({ actions, tracker, breaker, respawns, warnings, ruleLimits, scopeFor });
    this.flagRules = new FlagRules({ actions, breaker, ruleLimits, protectionsOf });
    this.jobRules = new JobRules(actions);
    if (context.lifetime === 'once') return;

    observeFleet(
      context,
      tracker,
      (happening) => this.observe(happening),
      (node, user) => {
        if (this.countsForBreaker(node) && !enforcerLock.rivalOn(node))
          breaker.noteTurn(node.host.name, user);
      },
    );
    this.stopNoting = noteMachines(context, (save) => void this.guarded('machines-saved', save));
    if (!context.readOnly) this.startUp = new StartUp(context.fleet, context.clock);
    this.timer = setInterval(() => this.tick(), TICK_MS).unref();
    this.tick();
  }

  /** For what every console sees alike. */
  observe(happening: Happening): void {
    this.actions.announce(happening, { toHooks: this.enforcerLock.isEnforcer });
  }

  status(): EnforcementStatus {
    const { mode, rules } = this.context.fleet.policy.enforcement;
    const isBorrowed = this.context.policies.ownFile === null && this.context.lifetime === 'standing';
    return {
      mode: isBorrowed ? 'off' : mode,
      rules: isBorrowed ? [] : rules.map(({ name, action }) => ({ name, action })),
      service: null,
      waitingFor: this.startUp?.waitingFor() ?? null,
      ...this.enforcerLock.ofOtherService(),
      enforcer: this.enforcerLock.isEnforcer,
      breaker: this.breaker.current(),
      wouldHalt: mode === 'shadow' ? this.breaker.excess() : null,
      warnings: this.warnings.pending(),
      reprieves: this.protections.reprieves.list(),
      paused: this.pauses.list(),
      respawns: this.respawns.recent(),
      maintenance: this.protections.maintenance.list(),
    };
  }

  close(): Promise<void> {
    return (this.closing ??= this.shutDown());
  }

  private async shutDown(): Promise<void> {
    clearInterval(this.timer);
    this.stopNoting?.();
    const { lifetime, readOnly, cluster } = this.context;
    // A single command has no tick, and by its end its nodes are connected.
    if (lifetime === 'once' && !readOnly) await this.guarded('recovery', () => this.actions.reaper.recover());
    if (lifetime === 'once' && !readOnly)
      await this.guarded('limits', () => this.limits.keeper.pass({ onlyEnded: true }));
    await this.limits.keeper.close();
    // Nodes may have answered since a command stored something under their names.
    if (lifetime === 'standing' || this.actions.hasNotedMachines || (!readOnly && cluster.isNamed))
      this.actions.noteMachines();
    await this.actions.close();
    this.protections.snoozes.close();
    this.enforcerLock.release();
  }

  private tick(): void {
    const { policies, readOnly } = this.context;
    if (!readOnly) {
      void this.guarded('recovery', () => this.actions.reaper.recover());
      void this.guarded('limits', () => this.limits.keeper.pass());
      void this.guarded('following', async () => {
        await this.protections.wanted.update();
        if (this.closing) return;
        this.protections.follow();
        this.pauses.dropEnded();
      });
    }
    void this.guarded('enforcement', async () => {
      const waitingFor = this.startUp?.waitingFor() ?? null;
      this.enforcerLock.review(waitingFor);
      await policies.review();
      await this.protections.wanted.update();
      if (!this.enforcerLock.isEnforcer || this.closing) return;
      this.breaker.review(this.actions.mode);
      if (waitingFor !== null) return;
      const isOurs = ({ automatic }: { automatic: boolean }, node: FleetNode | null): boolean =>
        !(node && this.enforcerLock.rivalOn(node)) && !(automatic && policies.ownFile === null);
      await Promise.all([
        this.warnings.sweep(isOurs),
        this.automation.pass(),
        this.escalation.pass(),
        this.flagRules.pass(),
        this.jobRules.pass(),
      ]);
    });
  }

  /** What keeps this engine's rules from a whole node. Shadow mode leaves out what only a live one meets. */
  private haltsOn(node: FleetNode, as: 'live' | 'shadow'): Protection[] {
    const rival = this.enforcerLock.rivalOn(node);
    if (rival || !this.enforcerLock.isEnforcer)
      return [
        {
          kind: 'other-enforcer',
          key: 'other-enforcer',
          why: 'another Rackwarden enforces the policy on its node',
        },
      ];
    const halt = (why: string): Protection[] =>
      as === 'live' ? [{ kind: 'halted', key: 'halted', why }] : [];
    if (this.actions.mode !== 'enforce') return halt('enforcement was switched off');
    return this.breaker.halted ? halt('the circuit breaker has halted automatic action') : [];
  }

  private countsForBreaker(node: FleetNode): boolean {
    try {
      return this.protections.ofNode(node).length === 0;
    } catch {
      // The next tick reports why the maintenance list cannot be read.
      return true;
    }
  }

  private async guarded(key: keyof typeof PROBLEMS, work: () => Promise<void> | void): Promise<void> {
    try {
      await work();
      const quietMs = this.context.clock.monotonic() - (this.failedAt.get(key) ?? -Infinity);
      if (quietMs > PROBLEM_LINGERS_MS) this.context.notify(key, null);
    } catch (error) {
      this.failedAt.set(key, this.context.clock.monotonic());
      if (!this.actions.reaper.closed.aborted)
        this.context.notify(key, `${PROBLEMS[key]}: ${messageOf(error)}`);
    }
  }
}

const enforcers = new WeakMap<Fleet, Enforcer>();

/** The one enforcer of an open cluster, for its features and for the service that prints its events. */
export function enforcerOf(context: ClusterContext): Enforcer {
  const enforcer = enforcers.get(context.fleet) ?? new Enforcer(context);
  enforcers.set(context.fleet, enforcer);
  return enforcer;
}
