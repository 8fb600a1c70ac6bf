import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import Libsql from 'libsql';
import { messageOf } from '../../../shared/errors';

export interface Statement {
  all(...parameters: unknown[]): unknown[];
  get(...parameters: unknown[]): unknown;
  run(...parameters: unknown[]): { changes: number; lastInsertRowid: number | bigint };
  /** A row is then given as its first column. */
  pluck(): Statement;
}

/** What SQLite said, with the file that it said it of. */
export class DatabaseError extends Error {
  /** SQLite's own, such as `SQLITE_BUSY`. */
  readonly code: string | null;

  constructor(file: string, cause: unknown) {
    super(`${file}: ${messageOf(cause)}`, { cause });
    this.code = cause instanceof Libsql.SqliteError ? cause.code : null;
  }
}

export function isDamage(error: unknown): error is DatabaseError {
  return error instanceof DatabaseError && /^SQLITE_(CORRUPT|NOTADB)/.test(error.code ?? '');
}

const BUSY_TIMEOUT_MS = 10_000;

function mayWrite(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** SQLite writes beside the file too. */
function isReadOnly(file: string): boolean {
  return existsSync(file) && !(mayWrite(file) && mayWrite(dirname(file)));
}

/**
 * To read a file in WAL mode, SQLite creates two more. In a read-only folder it cannot, and beside a read-only
 * file they would be read-only too, and outlast it. So it is told to do without those that are missing.
 */
function connectToRead(file: string): Libsql.Database {
  accessSync(file, constants.R_OK);
  const url = pathToFileURL(file).href;
  if (!existsSync(`${file}-wal`)) return new Libsql(`${url}?immutable=1`);
  if (existsSync(`${file}-shm`)) return new Libsql(`${url}?mode=ro`);
  const connection = new Libsql(`${url}?mode=ro&vfs=unix-none`);
  connection.exec('PRAGMA locking_mode = EXCLUSIVE');
  return connection;
}

function connectToWrite(file: string): Libsql.Database {
  // Its error has the cause, where SQLite's has a number.
  accessSync(dirname(file), constants.W_OK);
  return new Libsql(file);
}

function stateOf(file: string): string {
  const paths = [dirname(file), file, `${file}-wal`];
  return paths.map((path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs).join();
}

/** An SQLite file, whose errors name it. One that may not be written can still be read. */
export class Database {
  readonly readOnly: boolean;
  private opened: { connection: Libsql.Database; state: string } | null = null;
  private closed = false;

  constructor(readonly file: string) {
    this.readOnly = isReadOnly(file);
  }

  get inTransaction(): boolean {
    return this.opened?.connection.inTransaction ?? false;
  }

  exec(sql: string): void {
    this.withConnection((connection) => connection.exec(sql));
  }

  prepare(sql: string): Statement {
    return this.statementOf(sql, false);
  }

  close(): void {
    this.closed = true;
    this.disconnect();
  }

  private disconnect(): void {
    this.opened?.connection.close();
    this.opened = null;
  }

  private statementOf(sql: string, plucked: boolean): Statement {
    let prepared: { on: Libsql.Database; statement: Libsql.Statement } | null = null;
    const withStatement = <Result>(work: (statement: Libsql.Statement) => Result): Result =>
      this.withConnection((connection) => {
        if (prepared?.on !== connection)
          prepared = { on: connection, statement: connection.prepare(sql).pluck(plucked) };
        return work(prepared.statement);
      });
    return {
      all: (...parameters) => withStatement((statement) => statement.all(...parameters)),
      get: (...parameters) => withStatement((statement) => statement.all(...parameters)[0]),
      run: (...parameters) => withStatement((statement) => statement.run(...parameters)),
      pluck: () => this.statementOf(sql, true),
    };
  }

  private withConnection<Result>(work: (connection: Libsql.Database) => Result): Result {
    try {
      return work(this.connection());
    } catch (error) {
      throw new DatabaseError(this.file, error);
    }
  }

  private connection(): Libsql.Database {
    if (this.closed) throw new Error('it has been closed');
    // A reader that shares no locks does not learn what others write, or that it may write now.
    const state = this.readOnly ? stateOf(this.file) : '';
    if (this.opened?.state !== state && !this.inTransaction) this.disconnect();
    if (!this.opened) {
      const connection = isReadOnly(this.file) ? connectToRead(this.file) : connectToWrite(this.file);
      this.opened = { connection, state };
      connection.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    }
    return this.opened.connection;
  }
}
