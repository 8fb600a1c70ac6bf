import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Libsql from 'libsql';
import { InputError } from '../../shared/errors';

export type Database = Libsql.Database;

const BUSY_TIMEOUT_MS = 10_000;

/** The file is sound, so it must be neither changed nor set aside. */
export class NewerFormatError extends InputError {}

/**
 * Opens a file that other processes may be using. Its format version is the number of `migrations` applied,
 * so a released migration is never edited or removed.
 */
export function openDatabase(file: string, migrations: readonly string[]): Database {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const database = new Libsql(file);
  try {
    database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    const pending = (): readonly string[] => migrations.slice(versionOf(database, file, migrations.length));
    if (pending().length > 0) {
      // It takes effect only in a file with no table yet, and lets an owner give freed pages back.
      database.exec('PRAGMA auto_vacuum = INCREMENTAL');
      inTransaction(database, () => {
        for (const migration of pending()) database.exec(migration);
        database.exec(`PRAGMA user_version = ${migrations.length}`);
      });
    }
    database.exec('PRAGMA journal_mode = WAL');
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

function versionOf(database: Database, file: string, newestKnown: number): number {
  const [version] = database.prepare('PRAGMA user_version').pluck().all() as [number];
  if (version > newestKnown) {
    throw new NewerFormatError(
      `${file} has format ${version}, and this release reads up to ${newestKnown}; upgrade Rackwarden`,
    );
  }
  return version;
}

/** libsql's own wrapper hides a full disk behind "cannot rollback", since SQLite has rolled back by then. */
export function inTransaction<Result>(database: Database, work: () => Result): Result {
  database.exec('BEGIN IMMEDIATE');
  try {
    const result = work();
    database.exec('COMMIT');
    return result;
  } catch (error) {
    if (database.inTransaction) database.exec('ROLLBACK');
    throw error;
  }
}
