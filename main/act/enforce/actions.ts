import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { EnforcementMode } from '../../../shared/contract/enforcement';
import type { AuditEntry, AuditEvent, ReapReport } from '../../../shared/contract/reap';
import type { Caller } from '../../../shared/contract/route';
import { messageOf } from '../../../shared/errors';
import { formatProcessId, parseProcessId, type ProcessView } from '../../../shared/process';
import type { ClusterContext } from '../../cluster/context';
import { AuditLog, type NewAuditEntry } from '../audit/audit-log';
import { AuditReader } from '../audit/audit-reader';
import { AuditWriteThread } from '../audit/audit-writes';
import { Outbox } from '../outbox/outbox';
import type { ReapOrder } from '../reap/execution';
import { Reaper } from '../reap/reaper';
import type { Happening, ServiceEvent } from './events';
import { Hooks } from './hooks';
import { EnforcementState, type StoredWarning } from './state';

/** What reaping by hand and reaping by rule share, for one open cluster. */
export class Actions {
  readonly events = new EventEmitter<{
    event: [event: ServiceEvent];
    done: [order: ReapOrder, report: ReapReport];
    warned: [
      terms: Pick<StoredWarning, 'requestId' | 'operator' | 'deadline' | 'action'>,
      processes: ProcessView[],
    ];
  }>();
  readonly audit: AuditLog;
  readonly auditReader: AuditReader;
  readonly state: EnforcementState;
  readonly outbox: Outbox;
  readonly reaper: Reaper;
  hasNotedMachines = false;
  private readonly writes: AuditWriteThread;
  private readonly hooks: Hooks;

  constructor(readonly context: ClusterContext) {
    const { home, cluster } = context;
    const notify: ClusterContext['notify'] = (key, message) => context.notify(key, message);
    this.audit = new AuditLog(home, notify);
    this.auditReader = new AuditReader(context, this.audit);
    this.state = new EnforcementState(home, cluster.id);
    this.outbox = new Outbox(home);
    this.writes = new AuditWriteThread(home, () => context.startThread('auditWrites'), notify);
    this.reaper = new Reaper(context, this.audit, this.writes);
    this.hooks = new Hooks(notify);
  }

  /** The rules of a policy that is taken from another cluster or service are not this engine's to apply. */
  get mode(): EnforcementMode {
    const { policies, fleet } = this.context;
    return policies.ownFile === null ? 'off' : fleet.policy.enforcement.mode;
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

  /** For an act that protects work, which stands whether or not it can be recorded. */
  recordProtective(...entry: Parameters<Actions['record']>): void {
    try {
      this.record(...entry);
    } catch (error) {
      this.context.notify(
        'audit',
        `${entry[2]} has taken effect, but could not be recorded: ${messageOf(error)}`,
      );
    }
  }

  /** Call before storing anything under a node's name, so that other consoles can tell which machine is meant. */
  noteMachines(): void {
    const { machines, fleet } = this.context;
    this.hasNotedMachines = true;
    try {
      machines.save(fleet);
    } catch (error) {
      this.context.notify(
        'machines-saved',
        `Other consoles will know these nodes by name alone: ${messageOf(error)}`,
      );
    }
  }

  /** For a request that read-only mode or a role turned away. The refusal stands whether or not it can be recorded. */
  recordRefusal(route: string, input: unknown, { operator, role }: Caller): void {
    const cause = this.context.readOnly ? 'this console is read-only' : `the role ${role} does not allow it`;
    const detail = `${cause}; the request was ${JSON.stringify(input ?? {}).slice(0, 1000)}`;
    try {
      this.record(operator, 'enforcement', route, [{ outcome: 'denied', detail }]);
    } catch (error) {
      this.context.notify('audit', `A refused request could not be recorded: ${messageOf(error)}`);
    }
  }

  async run(order: ReapOrder): Promise<ReapReport> {
    const report = await this.reaper.run(order);
    const { requestId, repeated, results, drainable } = report;
    if (repeated || order.action === 'warn' || results.length === 0) return report;
    this.events.emit('done', order, report);
    const tally = new Map<string, number>();
    for (const { outcome } of results) tally.set(outcome, (tally.get(outcome) ?? 0) + 1);
    const counts = [...tally].map(([outcome, count]) => `${count} ${outcome}`).join(', ');
    const advice = drainable.length > 0 ? `; consider draining ${drainable.join(', ')}` : '';
    const { operator, action } = order;
    const message = `${action} by ${operator}: ${counts}${advice}`;
    this.announce({ event: 'reaped', message, requestId, operator, action, results, drainable });
    return report;
  }

  /** What the log says of a process under any name of its node, oldest first. */
  pastOf(id: string): AuditEntry[] {
    const identity = parseProcessId(id);
    if (!identity) return [];
    const hosts = new Set([identity.host, ...(this.context.fleet.nodeOf(identity)?.names ?? [])]);
    return [...hosts]
      .flatMap((host) => this.audit.entriesOfProcess(formatProcessId({ ...identity, host })))
      .sort((a, b) => a.sequence - b.sequence);
  }

  /** An intent counts even if its request was cut short, since the signal may have gone out. */
  hadTerm(id: string): boolean {
    const pending = this.writes.pending.filter(({ processId }) => processId === id);
    return [...this.pastOf(id), ...pending].some(
      ({ event, action }) => event === 'intent' && action === 'TERM',
    );
  }

  async close(): Promise<void> {
    await this.reaper.close();
    await Promise.all([this.writes.close(), this.auditReader.close()]);
    await this.hooks.close();
    this.audit.close();
    this.state.close();
  }
}
