import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { AuditEvent, ReapReport } from '../../shared/contract/reap';
import { messageOf } from '../../shared/errors';
import type { FeatureContext } from '../engine/feature';
import type { FleetNode } from '../fleet/fleet';
import type { Process } from '../model/snapshot';
import type { Order } from '../reap/execution';
import { Reaper } from '../reap/reaper';
import { AuditLog, type NewAuditEntry } from '../store/audit-log';
import { Snoozes, snoozeFor } from '../views/rogue-snoozes';
import { rogueTreesOf } from '../views/rogue-trees';
import type { Happening, ServiceEvent } from './events';
import { Hooks } from './hooks';
import { EnforcementState } from './state';

/** What reaping by hand and reaping by rule share, for one open cluster. */
export class Desk {
  readonly events = new EventEmitter<{ event: [event: ServiceEvent] }>();
  readonly audit: AuditLog;
  readonly state: EnforcementState;
  readonly reaper: Reaper;
  private readonly snoozes: Snoozes;
  private readonly hooks: Hooks;

  constructor(readonly context: FeatureContext) {
    const { home, cluster, clock } = context;
    this.audit = new AuditLog(home);
    this.state = new EnforcementState(home, cluster.id);
    this.reaper = new Reaper(context, this.audit);
    this.snoozes = new Snoozes(home, cluster.id, clock);
    this.hooks = new Hooks((key, message) => context.notify(key, message));
  }

  /** What any console can observe goes to hooks only from the enforcer, so that they get it once. */
  announce(happening: Happening, { toHooks = true } = {}): void {
    const { cluster, clock, fleet } = this.context;
    const time = new Date(clock.now()).toISOString();
    const event: ServiceEvent = { schema: 1, time, cluster: cluster.name, ...happening };
    this.events.emit('event', event);
    if (toHooks) this.hooks.deliver(fleet.policy.enforcement.hooks, event);
  }

  /** For entries that precede no signal. */
  record(operator: string, event: AuditEvent, action: string, subjects: Partial<NewAuditEntry>[]): void {
    const { cluster, clock } = this.context;
    const common = {
      at: clock.now(),
      cluster: cluster.name,
      requestId: randomUUID(),
      operator,
      event,
      action,
    };
    this.audit.append(subjects.map((subject) => ({ ...common, ...subject })));
  }

  /** For a request that read-only mode turned away. The refusal stands whether or not it can be recorded. */
  recordRefusal(route: string, input: unknown, operator: string): void {
    const detail = `this console is read-only; the request was ${JSON.stringify(input ?? {}).slice(0, 1000)}`;
    try {
      this.record(operator, 'enforcement', route, [{ outcome: 'denied', detail }]);
    } catch (error) {
      this.context.notify('audit', `A refused request could not be recorded: ${messageOf(error)}`);
    }
  }

  async run(order: Order): Promise<ReapReport> {
    const report = await this.reaper.run(order);
    const { requestId, repeated, results, drainable } = report;
    if (repeated || order.action === 'warn' || results.length === 0) return report;
    const tally = new Map<string, number>();
    for (const { outcome } of results) tally.set(outcome, (tally.get(outcome) ?? 0) + 1);
    const counts = [...tally].map(([outcome, count]) => `${count} ${outcome}`).join(', ');
    const advice = drainable.length > 0 ? `; consider draining ${drainable.join(', ')}` : '';
    const { operator, action } = order;
    const message = `${action} by ${operator}: ${counts}${advice}`;
    this.announce({ event: 'reaped', message, requestId, operator, action, results, drainable });
    return report;
  }

  /** An intent counts even if its request was cut short, since the signal may have gone out. */
  hadTerm(id: string): boolean {
    return this.audit
      .entriesOfProcess(id)
      .some(({ event, action }) => event === 'intent' && action === 'TERM');
  }

  snoozedOn(node: FleetNode): ReadonlySet<Process> {
    const active = this.snoozes.active();
    if (active.length === 0) return new Set();
    const host = node.host.name;
    const snoozed = rogueTreesOf(node).filter(({ user, command }) =>
      snoozeFor(active, { host, user, command }),
    );
    return new Set(snoozed.flatMap(({ members }) => members));
  }

  async close(): Promise<void> {
    await this.reaper.close();
    await this.hooks.close();
    this.audit.close();
    this.state.close();
    this.snoozes.close();
  }
}
