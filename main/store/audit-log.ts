import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AuditEntry, AuditPage, AuditQuery, ReapAction } from '../../shared/contract/reap';
import { AUDIT_FIELDS, AUDIT_MIGRATIONS } from './audit-schema';
import { inTransaction, openDatabase, type Database } from './database';

type Always = 'at' | 'cluster' | 'requestId' | 'operator' | 'event' | 'action';
export type NewAuditEntry = Pick<AuditEntry, Always> & Partial<Omit<AuditEntry, 'sequence'>>;

export interface StoredRequest {
  id: string;
  clusterId: string;
  operator: string;
  action: ReapAction['kind'] | 'warn';
  /** Wall-clock milliseconds, for a graceful request. */
  deadline: number | null;
}

const COLUMNS = ['at', ...AUDIT_FIELDS] as const;
const EXACT_FILTERS = ['event', 'outcome', 'host', 'user', 'operator', 'requestId'] as const;
const SEARCHED = ['host', 'user', 'operator', 'args', 'evidence', 'detail'] as const;

/** SQLite would end a text at its first NUL. */
function storable(value: string | number | null = null): string | number | null {
  return typeof value === 'string' ? value.replaceAll('\0', '\uFFFD') : value;
}

/** What was done to whom, and why. Every console that uses a data folder shares its log. */
export class AuditLog {
  private readonly file: string;
  private opened: Database | null = null;

  constructor(home: string) {
    this.file = join(home, 'audit.db');
  }

  /** Opened on demand, so that a log that cannot be opened stops reaping and nothing else. */
  private get database(): Database {
    if (!this.opened) {
      this.opened = openDatabase(this.file, AUDIT_MIGRATIONS);
      // An intent must be on the disk before its signal is sent.
      this.opened.exec('PRAGMA synchronous = FULL');
    }
    return this.opened;
  }

  /** All or none. */
  append(entries: readonly NewAuditEntry[]): void {
    if (entries.length === 0) return;
    const insert = this.database.prepare(
      `INSERT INTO entries (${COLUMNS.join()}) VALUES (${COLUMNS.map(() => '?').join()})`,
    );
    inTransaction(this.database, () => {
      for (const entry of entries) insert.run(COLUMNS.map((column) => storable(entry[column])));
    });
  }

  query(query: AuditQuery): AuditPage {
    const conditions: [sql: string, value: string | number | undefined][] = [
      ...EXACT_FILTERS.map((column): [string, string | undefined] => [`${column} = ?`, query[column]]),
      [`instr(lower(concat_ws(char(10), ${SEARCHED.join()})), lower(?)) > 0`, query.text],
      ['at >= ?', query.since],
      ['at <= ?', query.until],
      ['sequence < ?', query.before],
    ];
    const given = conditions.filter(([, value]) => value !== undefined);
    const where = ['1', ...given.map(([sql]) => sql)].join(' AND ');
    const rows = this.entries(`${where} ORDER BY sequence DESC LIMIT ?`, [
      ...given.map(([, value]) => value),
      query.limit + 1,
    ]);
    const entries = rows.slice(0, query.limit);
    return { entries, next: rows.length > query.limit ? (entries.at(-1)?.sequence ?? null) : null };
  }

  /** Oldest first. */
  entriesOfRequest(id: string): AuditEntry[] {
    return this.entries('requestId = ? ORDER BY sequence', [id]);
  }

  /** The entries with this action, of the requests whose ids start with `ID/`. */
  entriesBelowRequest(id: string, action: string): AuditEntry[] {
    // A range can use the index, and 0 is the character after the slash.
    return this.entries('requestId > ? AND requestId < ? AND action = ?', [`${id}/`, `${id}0`, action]);
  }

  /** Oldest first. */
  entriesOfProcess(id: string): AuditEntry[] {
    return this.entries('processId = ? ORDER BY sequence', [id]);
  }

  /** Throws for an id that was used before. */
  begin({ id, clusterId, operator, action, deadline }: StoredRequest): void {
    this.database
      .prepare('INSERT INTO requests (id, clusterId, operator, action, deadline) VALUES (?, ?, ?, ?, ?)')
      .run([id, clusterId, operator, action, deadline]);
  }

  /** Every intent of the request now has its outcome. */
  finish(id: string): void {
    this.database.prepare('UPDATE requests SET finished = 1 WHERE id = ?').run([id]);
  }

  request(id: string): StoredRequest | null {
    const [request] = this.database.prepare('SELECT * FROM requests WHERE id = ?').all([id]);
    return (request as StoredRequest | undefined) ?? null;
  }

  unfinishedRequests(): StoredRequest[] {
    if (!existsSync(this.file)) return [];
    return this.database.prepare('SELECT * FROM requests WHERE NOT finished').all() as StoredRequest[];
  }

  close(): void {
    this.opened?.close();
    this.opened = null;
  }

  private entries(condition: string, values: unknown[]): AuditEntry[] {
    if (!existsSync(this.file)) return [];
    return this.database.prepare(`SELECT * FROM entries WHERE ${condition}`).all(values) as AuditEntry[];
  }
}
