import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase, type Database } from '../../base/sqlite/database';

const MIGRATIONS = ['CREATE TABLE penalties (server TEXT PRIMARY KEY, until INTEGER NOT NULL) WITHOUT ROWID'];
/** More than is ever run up, so it was written before the clock was set back. */
const LONGEST_MS = 60_000;

/**
 * The time that each SSH server holds against this machine for failed logins, which runs down by the clock. The
 * commands and consoles of a data folder add it up in one file. If that fails, each still counts its own.
 */
export class LoginPenalties {
  private readonly file: string | null;
  private readonly own = new Map<string, number>();
  private database: Database | null = null;
  private closed = false;

  constructor(home?: string) {
    this.file = home === undefined ? null : join(home, 'login-penalties.db');
  }

  remainingMs(server: string): number {
    const shared =
      this.file !== null && existsSync(this.file)
        ? this.using((database) =>
            database.prepare('SELECT until FROM penalties WHERE server = ?').pluck().get([server]),
          )
        : 0;
    const remaining = [this.own.get(server), shared].map((until) => Number(until ?? 0) - Date.now());
    return Math.max(0, ...remaining.filter((ms) => ms <= LONGEST_MS));
  }

  add(server: string, penaltyMs: number): void {
    const until = Date.now() + this.remainingMs(server) + penaltyMs;
    this.own.set(server, until);
    this.using((database) =>
      database.prepare('INSERT OR REPLACE INTO penalties VALUES (?, ?)').run([server, until]),
    );
  }

  close(): void {
    this.closed = true;
    this.database?.close();
  }

  private using(work: (database: Database) => unknown): unknown {
    if (this.file === null || this.closed) return 0;
    try {
      if (!this.database) {
        this.database = openDatabase(this.file, MIGRATIONS);
        // It is worth nothing after a crash, and nothing should wait for it.
        this.database.exec('PRAGMA synchronous = OFF; PRAGMA busy_timeout = 100');
      }
      return work(this.database);
    } catch {
      return 0;
    }
  }
}
