import type { Outcome } from '../../../shared/contract/reap';
import { messageOf } from '../../../shared/errors';
import type { Clock } from '../../base/clock';
import type { NewAuditEntry } from '../audit/audit-log';
import type { AuditWrites } from '../audit/audit-writes';
import { subjectOf, syslogLineOf, type Heading } from './audit-entries';
import type { Member } from './reap-targets';
import type { Finding } from './selection';

export class AuditFailure extends Error {
  constructor(cause: unknown) {
    super(`the audit log cannot be written (${messageOf(cause)})`, { cause });
  }
}

/** Writes the entries of one request. */
export class AuditWriter {
  constructor(
    private readonly writes: AuditWrites,
    private readonly clock: Clock,
    private readonly heading: Heading,
    private readonly action: string,
    /** Never throws: what has happened is reported even if it cannot be written. */
    readonly record: (outcomes: NewAuditEntry[]) => NewAuditEntry[],
  ) {}

  /** Throws an `AuditFailure` unless the entries are on the disk. */
  async intend(
    action: string,
    members: readonly Member[],
    detailOf: (member: Member) => string | null,
  ): Promise<NewAuditEntry[]> {
    const entries = members.map((member) => ({
      ...this.entry('intent', member),
      action,
      detail: detailOf(member),
    }));
    try {
      await this.writes.append(entries);
    } catch (error) {
      throw new AuditFailure(error);
    }
    return entries;
  }

  outcomeOf(finding: Finding): NewAuditEntry {
    return { ...this.entry('outcome', finding), outcome: finding.outcome, detail: finding.detail };
  }

  private entry(event: 'intent' | 'outcome', { id, view }: Pick<Finding, 'id' | 'view'>): NewAuditEntry {
    return { ...this.heading, ...subjectOf(id, view), at: this.clock.now(), event, action: this.action };
  }
}

/** What has become of each member of one node's family. A member's first outcome stands. */
export class NodeAuditWriter {
  private readonly intended = new Set<Member>();
  private readonly sent = new Map<Member, string>();
  /** Null for a descendant that came and went untouched. */
  private readonly settled = new Map<Member, NewAuditEntry | null>();
  private readonly unrecorded: NewAuditEntry[] = [];

  constructor(
    private readonly auditWriter: AuditWriter,
    private readonly toSyslog: (line: string) => void,
    private readonly noteOn: (member: Member) => string | null,
  ) {}

  get outcomes(): NewAuditEntry[] {
    return [...this.settled.values()].filter((entry) => entry !== null);
  }

  isOpen(member: Member): boolean {
    return !this.settled.has(member);
  }

  isSpared(member: Member): boolean {
    return this.settled.get(member)?.outcome === 'spared';
  }

  async intend(action: string, members: readonly Member[], detail?: string): Promise<void> {
    const entries = await this.auditWriter.intend(action, members, (member) => detail ?? this.noteOn(member));
    for (const member of members) this.intended.add(member);
    for (const entry of entries) this.toSyslog(syslogLineOf(entry));
  }

  delivered(action: string, member: Member): void {
    if (action !== 'STOP') this.sent.set(member, action);
  }

  settle(member: Member, outcome: Outcome, why: string | null): void {
    if (!this.isOpen(member)) return;
    const sent = this.sent.get(member);
    const detail = sent && (outcome === 'spared' || outcome === 'denied') ? `after ${sent}, ${why}` : why;
    const entry = this.auditWriter.outcomeOf({ ...member, outcome, detail });
    this.settled.set(member, entry);
    this.unrecorded.push(entry);
    this.toSyslog(syslogLineOf(entry));
  }

  /** Writes the outcomes so far to the audit log, in one transaction. */
  flush(): void {
    if (this.unrecorded.length > 0) this.auditWriter.record(this.unrecorded.splice(0));
  }

  settleEnded(member: Member): void {
    if (!this.isOpen(member)) return;
    const sent = this.sent.get(member);
    if (sent) this.settle(member, 'gone', `after ${sent}`);
    else if (member.selected || this.intended.has(member)) this.settle(member, 'already-gone', null);
    else this.settled.set(member, null);
  }

  /** The work was cut short, with these members still open. */
  abandon(members: Iterable<Member>, error: unknown): void {
    const cause = messageOf(error);
    for (const member of members) {
      if (this.intended.has(member)) this.settle(member, 'unconfirmed', cause);
      else if (member.selected || member.view) this.settle(member, 'denied', `nothing was sent: ${cause}`);
    }
  }
}
