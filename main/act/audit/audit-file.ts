import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { threadId } from 'node:worker_threads';
import { messageOf } from '../../../shared/errors';
import { isDamage, type Database } from '../../base/sqlite/connection';
import { openDatabase } from '../../base/sqlite/database';
import { carryOver } from './carry-over';
import { unlessDamaged } from './salvage';
import { AUDIT_MIGRATIONS } from './schema';

/** As `ClusterContext.notify`: null withdraws the message of that key. */
export type AuditNotify = (key: 'audit-moved' | 'audit-file', message: string | null) => void;

interface Opened {
  database: Database;
  inode: number | undefined;
  /** Of the WAL and its index, by path. */
  companionInodes: Map<string, number | undefined>;
}

const CHECK_EVERY_MS = 1000;

function inodeOf(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.ino;
}

/** The file that is at the log's path now, whatever was done to the one that was there before. */
export class AuditFile {
  private opened: Opened | null = null;
  /** Files that are no longer at the path. They stay open until the new log has what it needs from them. */
  private readonly former: Database[] = [];
  private hasWritesInWal = false;
  private timer: NodeJS.Timeout | undefined;
  private problem: string | null = null;

  constructor(
    readonly path: string,
    private readonly notify?: AuditNotify,
  ) {
    if (notify) this.startChecking();
  }

  /** Null while there is no log. */
  read<Result>(work: (database: Database) => Result): Result | null {
    if (!this.opened && this.former.length === 0 && inodeOf(this.path) === undefined) return null;
    return work(this.current());
  }

  write(work: (database: Database) => unknown): void {
    this.startChecking();
    work(this.current());
    this.hasWritesInWal = true;
  }

  /** Makes the one file whole without its WAL, for whoever copies or moves it. It waits for nobody. */
  checkpoint(): void {
    if (!this.hasWritesInWal) return;
    const result = this.current().prepare('PRAGMA wal_checkpoint(PASSIVE)').get();
    const { log, checkpointed, busy } = result as Record<'log' | 'checkpointed' | 'busy', number>;
    this.hasWritesInWal = busy === 1 || checkpointed < log;
  }

  close(): void {
    if (this.opened) this.check();
    clearInterval(this.timer);
    this.timer = undefined;
    for (const database of [this.opened?.database, ...this.former.splice(0)]) database?.close();
    this.opened = null;
  }

  private startChecking(): void {
    this.timer ??= setInterval(() => this.check(), CHECK_EVERY_MS).unref();
  }

  private check(): void {
    let problem: string | null = null;
    try {
      this.read((database) => database.prepare('SELECT max(sequence) FROM entries').all());
      this.checkpoint();
    } catch (error) {
      const advice = isDamage(error) ? '. Move it aside, and a new log is begun' : '';
      problem = `The audit log cannot be used, so nothing can be reaped: ${messageOf(error)}${advice}`;
    }
    if (problem !== this.problem) this.notify?.('audit-file', problem);
    this.problem = problem;
  }

  private current(): Database {
    if (this.opened) {
      const found = statSync(this.path, { throwIfNoEntry: false });
      if (found?.ino !== this.opened.inode || found?.size === 0) this.letGo(this.opened);
    }
    const { database } = (this.opened ??= this.open());
    // Pages in memory would hide that the file has been overwritten. And an intent must be on the disk
    // before its signal is sent.
    database.exec('PRAGMA shrink_memory; PRAGMA synchronous = FULL');
    for (let former; (former = this.former[0]); this.former.shift()) this.takeOverFrom(former, database);
    return database;
  }

  private open(): Opened {
    const database = openDatabase(this.path, AUDIT_MIGRATIONS);
    // The first read in WAL mode creates the companions.
    database.exec('PRAGMA user_version');
    const companions = [`${this.path}-wal`, `${this.path}-shm`];
    const companionInodes = new Map(companions.map((path) => [path, inodeOf(path)]));
    return { database, inode: inodeOf(this.path), companionInodes };
  }

  private letGo({ database, inode, companionInodes }: Opened): void {
    // An open file is written wherever it is now, so the moved log gets what was in its WAL.
    let isWhole = true;
    try {
      database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    } catch {
      isWhole = false;
    }
    // The next file at this path must not be paired with them. One that was emptied goes too, since
    // SQLite shares locks among all that have the same file open.
    for (const [path, own] of [...companionInodes, [this.path, inode] as const]) {
      if (own === undefined || inodeOf(path) !== own) continue;
      if (isWhole || !path.endsWith('-wal')) rmSync(path, { force: true });
      else renameSync(path, `${this.path}.left-${Date.now()}-wal`);
    }
    this.opened = null;
    this.hasWritesInWal = false;
    this.former.push(database);
  }

  private takeOverFrom(former: Database, database: Database): void {
    const copy = this.keepCopyOf(former);
    // An emptied file has no tables.
    const tables = unlessDamaged(() =>
      former.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'entries'").all(),
    );
    if (tables.length > 0) carryOver(former, database, Date.now());
    this.hasWritesInWal = true;
    former.close();
    this.notify?.(
      'audit-moved',
      `The audit log was moved, deleted or replaced. New entries are in ${this.path}. ${copy}`,
    );
  }

  /** Nothing tells a file that was moved from one that was deleted, and ends with its last reader. */
  private keepCopyOf(former: Database): string {
    const unfinished = `${this.path}.copying-${process.pid}-${threadId}`;
    try {
      const last = former.prepare('SELECT at, sequence FROM entries ORDER BY sequence DESC LIMIT 1').get();
      if (!last) return 'It had no entries.';
      // Every console that had the file open arrives at this name, so they keep one copy.
      const { at, sequence } = last as Record<'at' | 'sequence', number>;
      const time = new Date(at).toISOString().replaceAll(/\D/g, '');
      const copy = this.path.replace(/\.db$/, `-until-${time}-${sequence}.db`);
      if (!existsSync(copy)) {
        former.prepare('VACUUM INTO ?').run([unfinished]);
        renameSync(unfinished, copy);
      }
      return `The earlier ones are kept in ${copy}.`;
    } catch (error) {
      rmSync(unfinished, { force: true });
      return `No copy of the earlier ones could be kept (${messageOf(error)}).`;
    }
  }
}
