import { join } from 'node:path';
import type { EnforcementStatus } from '../../shared/contract/enforcement';
import { messageOf } from '../../shared/errors';
import type { FeatureContext } from '../engine/feature';
import type { Fleet } from '../fleet/fleet';
import { tryLock, type Lock } from '../store/lock';
import { Automation } from './automation';
import { Breaker } from './breaker';
import { Desk } from './desk';
import type { Happening } from './events';
import { observeFleet } from './observer';
import { Respawns } from './respawns';
import { Restraints } from './restraints';
import { RogueTracker } from './rogue-tracker';
import { Warnings } from './warnings';

const TICK_MS = 1000;
/** A fault that comes with each attempt, such as a full disk, is one problem and not one a second. */
const PROBLEM_LINGERS_MS = 30_000;

/** Everything that acts on a cluster. Of the standing engines on one data folder, the lock's holder acts alone. */
export class Enforcer {
  readonly desk: Desk;
  readonly breaker: Breaker;
  readonly restraints: Restraints;
  readonly warnings: Warnings;
  private readonly respawns: Respawns;
  private readonly automation: Automation;
  private lock: Lock | null = null;
  private timer: NodeJS.Timeout | undefined;
  private readonly failedAt = new Map<string, number>();
  private fleetSettled = false;
  private closing: Promise<void> | null = null;

  constructor(private readonly context: FeatureContext) {
    const desk = new Desk(context);
    const tracker = new RogueTracker();
    const breaker = new Breaker(desk);
    const restraints = new Restraints(desk, breaker);
    const warnings = new Warnings(desk, restraints.mandate);
    const respawns = new Respawns(desk);
    this.automation = new Automation({ desk, tracker, breaker, restraints, respawns, warnings });
    [this.desk, this.breaker, this.restraints, this.warnings, this.respawns] = [
      desk,
      breaker,
      restraints,
      warnings,
      respawns,
    ];
    if (context.lifetime === 'once') return;

    observeFleet(
      context,
      tracker,
      (happening) => this.observe(happening),
      (node, user) => {
        if (restraints.onNode(node) === null) breaker.noteTurn(node.host.name, user);
      },
    );
    if (context.readOnly) return;
    void context.fleet.settle().then(() => (this.fleetSettled = true));
    this.timer = setInterval(() => this.tick(), TICK_MS).unref();
    this.tick();
  }

  /** For what every console sees alike. */
  observe(happening: Happening): void {
    this.desk.announce(happening, { toHooks: this.lock !== null });
  }

  status(): EnforcementStatus {
    const { mode, rules } = this.context.fleet.policy.enforcement;
    return {
      mode,
      rules: rules.map(({ name, action }) => ({ name, action })),
      enforcer: this.lock !== null,
      breaker: this.breaker.current(),
      warnings: this.warnings.pending(),
      respawns: this.respawns.recent(),
      maintenance: this.restraints.maintenance(),
    };
  }

  close(): Promise<void> {
    return (this.closing ??= this.shutDown());
  }

  private async shutDown(): Promise<void> {
    clearInterval(this.timer);
    // A single command has no tick, and by its end its nodes are connected.
    if (this.context.lifetime === 'once' && !this.context.readOnly) {
      await this.guarded('recovery', () => this.desk.reaper.recover());
    }
    await this.desk.close();
    this.lock?.release();
    this.lock = null;
  }

  private tick(): void {
    void this.guarded('recovery', () => this.desk.reaper.recover());
    void this.guarded('enforcement', async () => {
      if (!this.takeLock()) return;
      this.restraints.reload();
      this.breaker.review(this.context.fleet.policy.enforcement.mode);
      if (this.fleetSettled)
        await Promise.all([this.warnings.sweep(this.warnings.pending()), this.automation.pass()]);
    });
  }

  private takeLock(): boolean {
    const { home, cluster, fleet } = this.context;
    this.lock ??= tryLock(join(home, 'locks', `enforcer-${cluster.id}.lock`));
    const isStandby = this.lock === null && fleet.policy.enforcement.mode !== 'off';
    const standby =
      'Another Rackwarden on this data folder enforces the policy; this one takes over if it ends';
    this.context.notify('standby', isStandby ? standby : null);
    return this.lock !== null;
  }

  private async guarded(key: 'recovery' | 'enforcement', work: () => Promise<void>): Promise<void> {
    try {
      await work();
      const quietMs = this.context.clock.monotonic() - (this.failedAt.get(key) ?? -Infinity);
      if (quietMs > PROBLEM_LINGERS_MS) this.context.notify(key, null);
    } catch (error) {
      this.failedAt.set(key, this.context.clock.monotonic());
      const subject =
        key === 'recovery' ? 'Interrupted reaps cannot be looked into' : 'Automatic action is held up';
      if (!this.desk.reaper.closed.aborted) this.context.notify(key, `${subject}: ${messageOf(error)}`);
    }
  }
}

const enforcers = new WeakMap<Fleet, Enforcer>();

/** The one enforcer of an open cluster, for its two features and for the service that prints its events. */
export function enforcerOf(context: FeatureContext): Enforcer {
  const enforcer = enforcers.get(context.fleet) ?? new Enforcer(context);
  enforcers.set(context.fleet, enforcer);
  return enforcer;
}
