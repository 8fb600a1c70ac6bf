import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Snooze } from '../../shared/contract/rogues';
import type { Clock } from '../clock';
import { openDatabase, type Database } from '../store/database';

const MIGRATIONS = [
  `CREATE TABLE snoozes (
    id TEXT PRIMARY KEY,
    cluster TEXT NOT NULL,
    until INTEGER NOT NULL,
    snooze TEXT NOT NULL
  )`,
];

export function snoozeFor(
  snoozes: readonly Snooze[],
  { host, user, command }: { host: string; user: string; command: string },
): Snooze | null {
  const covers = (snooze: Snooze): boolean =>
    snooze.user === user && snooze.command === command && (snooze.hosts?.includes(host) ?? true);
  return snoozes.find(covers) ?? null;
}

/** One cluster's snoozes, in a file that every console on the data folder shares. */
export class Snoozes {
  private readonly file: string;
  private database: Database | null = null;

  constructor(
    home: string,
    private readonly cluster: string,
    private readonly clock: Clock,
  ) {
    this.file = join(home, 'snoozes.db');
  }

  /** Those that last longest first. It throws if the file cannot be read, so that nothing is taken for unsnoozed. */
  active(): Snooze[] {
    if (this.database === null && !existsSync(this.file)) return [];
    const rows = this.open()
      .prepare('SELECT snooze FROM snoozes WHERE cluster = ? AND until > ? ORDER BY until DESC, id')
      .all(this.cluster, this.clock.now()) as { snooze: string }[];
    return rows.map(({ snooze }) => JSON.parse(snooze) as Snooze);
  }

  add({ seconds, ...request }: Omit<Snooze, 'id' | 'until'> & { seconds: number }): Snooze {
    const now = this.clock.now();
    const snooze = { id: randomUUID(), until: Math.round(now + seconds * 1000), ...request };
    const database = this.open();
    database.prepare('DELETE FROM snoozes WHERE until <= ?').run([now]);
    database
      .prepare('INSERT INTO snoozes (id, cluster, until, snooze) VALUES (?, ?, ?, ?)')
      .run(snooze.id, this.cluster, snooze.until, JSON.stringify(snooze));
    return snooze;
  }

  remove(id: string): void {
    this.open().prepare('DELETE FROM snoozes WHERE cluster = ? AND id = ?').run(this.cluster, id);
  }

  close(): void {
    this.database?.close();
    this.database = null;
  }

  private open(): Database {
    return (this.database ??= openDatabase(this.file, MIGRATIONS));
  }
}
