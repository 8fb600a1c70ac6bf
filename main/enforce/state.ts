import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type {
  EnforcementStatus,
  MaintenanceEntry,
  PendingWarning,
  Respawn,
} from '../../shared/contract/enforcement';
import type { ReapAction } from '../../shared/contract/reap';
import type { Reason } from '../../shared/verdict';
import { inTransaction, openDatabase, type Database } from '../store/database';

const MIGRATIONS = [
  `CREATE TABLE records (
     cluster TEXT NOT NULL,
     kind TEXT NOT NULL,
     key TEXT NOT NULL,
     value TEXT NOT NULL,
     PRIMARY KEY (cluster, kind, key)
   ) WITHOUT ROWID`,
];

export interface StoredWarning extends PendingWarning {
  /** The deadline by the node's own uptime, which no change of a wall clock can bring forward. */
  dueUptime: number;
  reason: Reason;
  action: ReapAction;
  override: boolean;
  automatic: boolean;
}

export interface ReapedCommand {
  bootId: string;
  /** The node's uptime at each automatic reap. */
  uptimes: number[];
  /** Wall-clock milliseconds of the last change. */
  at: number;
  respawn: Respawn | null;
}

interface Records {
  warning: StoredWarning;
  maintenance: MaintenanceEntry;
  breaker: NonNullable<EnforcementStatus['breaker']>;
  reaped: ReapedCommand;
}

/** What every console of one data folder and cluster must agree on. Unlike the audit log, it changes. */
export class EnforcementState {
  private readonly file: string;
  private opened: Database | null = null;

  constructor(
    home: string,
    private readonly clusterId: string,
  ) {
    this.file = join(home, 'enforcement.db');
  }

  private get database(): Database {
    return (this.opened ??= openDatabase(this.file, MIGRATIONS));
  }

  all<Kind extends keyof Records>(kind: Kind): Map<string, Records[Kind]> {
    if (!existsSync(this.file)) return new Map();
    const rows = this.database
      .prepare('SELECT key, value FROM records WHERE cluster = ? AND kind = ?')
      .all([this.clusterId, kind]) as { key: string; value: string }[];
    return new Map(rows.map(({ key, value }) => [key, JSON.parse(value) as Records[Kind]]));
  }

  put<Kind extends keyof Records>(kind: Kind, records: [key: string, value: Records[Kind]][]): void {
    if (records.length === 0) return;
    const insert = this.database.prepare('INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)');
    inTransaction(this.database, () => {
      for (const [key, value] of records) insert.run([this.clusterId, kind, key, JSON.stringify(value)]);
    });
  }

  /** Gives the keys that this call removed, so that of two consoles only one acts on each. */
  take(kind: keyof Records, keys: readonly string[]): string[] {
    if (keys.length === 0) return [];
    const remove = this.database.prepare('DELETE FROM records WHERE cluster = ? AND kind = ? AND key = ?');
    return inTransaction(this.database, () =>
      keys.filter((key) => remove.run([this.clusterId, kind, key]).changes > 0),
    );
  }

  close(): void {
    this.opened?.close();
    this.opened = null;
  }
}
