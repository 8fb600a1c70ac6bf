import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Clock } from '../../base/clock';
import { inTransaction, openDatabase, type Database } from '../../base/sqlite/database';

const MIGRATIONS = [
  `CREATE TABLE overruns (
    cluster TEXT NOT NULL,
    host TEXT NOT NULL,
    uid INTEGER NOT NULL,
    since INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    PRIMARY KEY (cluster, host, uid)
  )`,
];

const WRITE_EVERY_MS = 15_000;
/** After a longer silence, nobody knows whether the user stayed over the limit. */
const TRUSTED_FOR_MS = 60_000;

/**
 * Since when users have been over a login node's limits, as a standing console saw it. This is the history
 * that a one-shot command takes `for` from. If the file fails, the cost is only that the time is not known.
 */
export class LoginOverruns {
  private readonly file: string;
  private readonly written = new Map<string, { at: number; content: string }>();

  constructor(
    home: string,
    private readonly cluster: string,
    private readonly clock: Clock,
  ) {
    this.file = join(home, 'login-overruns.db');
  }

  /** As `JudgingInput.overLimitSince`. */
  recall(host: string): Map<number, number> {
    if (!existsSync(this.file)) return new Map();
    const now = this.clock.now();
    const rows = this.using((database) =>
      database
        .prepare('SELECT uid, since FROM overruns WHERE cluster = ? AND host = ? AND seen_at BETWEEN ? AND ?')
        .all(this.cluster, host, now - TRUSTED_FOR_MS, now),
    ) as { uid: number; since: number }[] | undefined;
    return new Map(rows?.map(({ uid, since }) => [uid, this.clock.monotonic() - (now - since)]));
  }

  /** Cheap enough for every frame: it writes only on a change, or to show that an overrun goes on. */
  record(host: string, overLimitSince: ReadonlyMap<number, number>): void {
    const last = this.written.get(host);
    if (!last && overLimitSince.size === 0) return;
    const [now, at] = [this.clock.now(), this.clock.monotonic()];
    const content = [...overLimitSince].join(' ');
    if (last?.content === content && at < last.at + WRITE_EVERY_MS) return;
    if (overLimitSince.size === 0) this.written.delete(host);
    else this.written.set(host, { at, content });

    this.using((database) =>
      inTransaction(database, () => {
        database.prepare('DELETE FROM overruns WHERE cluster = ? AND host = ?').run(this.cluster, host);
        const insert = database.prepare('INSERT INTO overruns VALUES (?, ?, ?, ?, ?)');
        for (const [uid, since] of overLimitSince)
          insert.run(this.cluster, host, uid, Math.round(now - (at - since)), now);
      }),
    );
  }

  private using<Result>(work: (database: Database) => Result): Result | undefined {
    let database: Database | undefined;
    try {
      database = openDatabase(this.file, MIGRATIONS);
      return work(database);
    } catch {
      return undefined;
    } finally {
      database?.close();
    }
  }
}
