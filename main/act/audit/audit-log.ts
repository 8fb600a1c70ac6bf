import { join } from 'node:path';
import type { AuditEntry, AuditPage, ReapAction } from '../../../shared/contract/reap';
import { isDamage } from '../../base/sqlite/connection';
import { inTransaction } from '../../base/sqlite/database';
import { AuditFile, type AuditNotify } from './audit-file';
import { queryEntries, queryFile, type EntryQuery } from './audit-query';
import { AUDIT_COLUMNS, INSERT_ENTRY } from './schema';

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

/** SQLite would end a text at its first NUL. */
function storable(value: string | number | null = null): string | number | null {
  return typeof value === 'string' ? value.replaceAll('\0', '\uFFFD') : value;
}

/** What was done to whom, and why. Every console that uses a data folder shares its log. */
export class AuditLog {
  private readonly file: AuditFile;

  /** With `notify`, the file is looked at every second, so that what befalls it is told before it is needed. */
  constructor(home: string, notify?: AuditNotify) {
    this.file = new AuditFile(join(home, 'audit.db'), notify);
  }

  /** All or none. */
  append(entries: readonly NewAuditEntry[]): void {
    if (entries.length === 0) return;
    this.file.write((database) => {
      const insert = database.prepare(INSERT_ENTRY);
      inTransaction(database, () => {
        for (const entry of entries) insert.run(AUDIT_COLUMNS.map((column) => storable(entry[column])));
      });
    });
  }

  /** Where a reader of its own finds the log as it is now, whatever was done to the file. Null while there is none. */
  currentPath(): string | null {
    try {
      return this.file.read(() => this.file.path);
    } catch (error) {
      if (isDamage(error)) return this.file.path;
      throw error;
    }
  }

  /** With `onDamage`, a damaged log gives the entries that can still be read. Without, it throws. */
  query(query: EntryQuery, onDamage?: (message: string) => void): AuditPage {
    try {
      return this.file.read((database) => queryEntries(database, query)) ?? { entries: [], next: null };
    } catch (error) {
      if (!onDamage || !isDamage(error)) throw error;
      return queryFile(this.file.path, query, onDamage);
    }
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
    this.file.write((database) =>
      database
        .prepare('INSERT INTO requests (id, clusterId, operator, action, deadline) VALUES (?, ?, ?, ?, ?)')
        .run([id, clusterId, operator, action, deadline]),
    );
  }

  /** Every intent of the request now has its outcome. */
  finish(id: string): void {
    this.file.write((database) =>
      database.prepare('UPDATE requests SET finished = 1 WHERE id = ?').run([id]),
    );
    this.file.checkpoint();
  }

  request(id: string): StoredRequest | null {
    return this.rows<StoredRequest>('SELECT * FROM requests WHERE id = ?', [id])[0] ?? null;
  }

  unfinishedRequests(): StoredRequest[] {
    return this.rows('SELECT * FROM requests WHERE NOT finished', []);
  }

  close(): void {
    this.file.close();
  }

  private entries(condition: string, values: unknown[]): AuditEntry[] {
    return this.rows(`SELECT * FROM entries WHERE ${condition}`, values);
  }

  private rows<Row>(sql: string, values: unknown[]): Row[] {
    return this.file.read((database) => database.prepare(sql).all(values) as Row[]) ?? [];
  }
}
