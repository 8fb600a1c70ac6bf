import { join } from 'node:path';
import type {
  EnforcementStatus,
  MaintenanceEntry,
  PausedProcess,
  PendingWarning,
  Reprieve,
  Respawn,
} from '../../../shared/contract/enforcement';
import type { ReapAction } from '../../../shared/contract/reap';
import type { Reason } from '../../../shared/verdict';
import { inTransaction } from '../../base/sqlite/database';
import { SharedFile } from '../../base/sqlite/shared-file';
import type { LimitRecords } from './limits/records';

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
  dueUptime: number | null;
  /** A frame from before this uptime may not show the process yet. */
  toldUptime?: number;
  /** As `GateRequest.overruled`. */
  overruled?: string[];
  /** Its rule must reach the owner, and no terminal did: a notice has to by this wall-clock time. */
  reachBy?: number;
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

/** The processes of one node that a snooze or a reprieve has come to cover. */
export interface FollowedTree {
  protection: string;
  bootId: string;
  /** `PID:START` */
  keys: string[];
  /** `UID:SESSION` */
  sessions: string[];
}

export interface Cancellation {
  operator: string;
  until: number | null;
  at: number;
}

interface Records extends LimitRecords {
  warning: StoredWarning;
  /** By the id of the request that was cancelled whole. */
  cancelled: Cancellation;
  reprieve: Reprieve & { id: string };
  followed: FollowedTree;
  paused: Omit<PausedProcess, 'verdict'>;
  maintenance: MaintenanceEntry & { id?: string };
  breaker: NonNullable<EnforcementStatus['breaker']>;
  reaped: ReapedCommand;
  /** Upgrade steps that have been taken. */
  upgraded: true;
}

export interface Place {
  /** The id of the cluster that it was stored under. */
  cluster: string;
  key: string;
}

export type Stored<Kind extends keyof Records> = Place & { value: Records[Kind] };

/** What every console of one data folder must agree on. Unlike the audit log, it changes. */
export class EnforcementState {
  private readonly file: SharedFile;
  private readonly read = new Map<keyof Records, { version: string; records: unknown }>();

  constructor(
    home: string,
    private readonly clusterId: string,
  ) {
    this.file = new SharedFile(join(home, 'enforcement.db'), MIGRATIONS);
  }

  version(): string {
    return this.file.version();
  }

  /** Those of the open cluster. */
  all<Kind extends keyof Records>(kind: Kind): Map<string, Records[Kind]> {
    const own = this.everywhere(kind).filter(({ cluster }) => cluster === this.clusterId);
    return new Map(own.map(({ key, value }) => [key, value]));
  }

  /** Those of every cluster. The same list until the file changes. */
  everywhere<Kind extends keyof Records>(kind: Kind): readonly Stored<Kind>[] {
    const version = this.version();
    const known = this.read.get(kind);
    if (known?.version === version) return known.records as Stored<Kind>[];
    const records = this.file
      .rows<Place & { value: string }>('SELECT cluster, key, value FROM records WHERE kind = ?', [kind])
      .map(({ cluster, key, value }) => ({ cluster, key, value: JSON.parse(value) as Records[Kind] }));
    this.read.set(kind, { version, records });
    return records;
  }

  put<Kind extends keyof Records>(kind: Kind, records: [key: string, value: Records[Kind]][]): void {
    this.putAt(
      kind,
      records.map(([key, value]) => ({ cluster: this.clusterId, key, value })),
    );
  }

  putAt<Kind extends keyof Records>(kind: Kind, records: readonly Stored<Kind>[]): void {
    if (records.length === 0) return;
    const database = this.file.forWriting();
    const insert = database.prepare('INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)');
    inTransaction(database, () => {
      for (const { cluster, key, value } of records) insert.run([cluster, kind, key, JSON.stringify(value)]);
    });
  }

  /** Gives those that this call removed, so that of two consoles only one acts on each. */
  take<Item extends Place>(kind: keyof Records, records: readonly Item[]): Item[] {
    if (records.length === 0) return [];
    const database = this.file.forWriting();
    const remove = database.prepare('DELETE FROM records WHERE cluster = ? AND kind = ? AND key = ?');
    return inTransaction(database, () =>
      records.filter(({ cluster, key }) => remove.run([cluster, kind, key]).changes > 0),
    );
  }

  close(): void {
    this.file.close();
  }
}
