import { statSync } from 'node:fs';
import { type Database, openDatabase } from './database';

/** A database that other consoles change. It is made by the first write, and followed if it is replaced. */
export class SharedFile {
  private opened: { database: Database; inode: number | undefined } | null = null;
  /** SQLite's own counter leaves out what this connection wrote. */
  private ownChanges = 0;

  constructor(
    readonly path: string,
    private readonly migrations: readonly string[],
  ) {}

  /** Differs whenever the content may. */
  version(): string {
    const others = this.forReading()?.prepare('PRAGMA data_version').pluck().get();
    return `${String(others)} ${this.ownChanges}`;
  }

  rows<Row>(sql: string, values: (string | number)[]): Row[] {
    return (this.forReading()?.prepare(sql).all(values) ?? []) as Row[];
  }

  forWriting(): Database {
    this.ownChanges++;
    return (this.inode !== undefined && this.forReading()) || this.open();
  }

  close(): void {
    this.opened?.database.close();
    this.opened = null;
  }

  private get inode(): number | undefined {
    return statSync(this.path, { throwIfNoEntry: false })?.ino;
  }

  /** What a file held when it was moved away goes on counting until another takes its place. */
  private forReading(): Database | null {
    const { inode } = this;
    if (inode === undefined || inode === this.opened?.inode) return this.opened?.database ?? null;
    return this.open();
  }

  private open(): Database {
    this.close();
    this.ownChanges++;
    const database = openDatabase(this.path, this.migrations);
    this.opened = { database, inode: this.inode };
    return database;
  }
}
