import { copyFileSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../../../shared/errors';
import { Database } from './connection';

export type { Database };

/** The file is sound, so it must be neither changed nor set aside. */
export class NewerFormatError extends InputError {}

/**
 * Opens a file that other processes may be using. Its format version is the number of `migrations` applied,
 * so a released migration is never edited or removed.
 */
export function openDatabase(file: string, migrations: readonly string[]): Database {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  keepWalOfMissingFile(file);
  const database = new Database(file);
  try {
    const pending = (): readonly string[] => migrations.slice(versionOf(database, migrations.length));
    if (pending().length > 0 && !database.readOnly) {
      // It takes effect only in a file with no table yet, and lets an owner give freed pages back.
      database.exec('PRAGMA auto_vacuum = INCREMENTAL');
      inTransaction(database, () => {
        // Whoever still has an earlier file of this name open keeps its index of the WAL alive.
        if (!isInWalMode(database)) rmSync(`${file}-shm`, { force: true });
        for (const migration of pending()) database.exec(migration);
        database.exec(`PRAGMA user_version = ${migrations.length}`);
      });
    }
    if (!database.readOnly) database.exec('PRAGMA journal_mode = WAL');
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

function isInWalMode(database: Database): boolean {
  return database.prepare('PRAGMA journal_mode').pluck().get() === 'wal';
}

export function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

/** SQLite would delete it, though it may hold the last writes to a file that was moved without it. */
function keepWalOfMissingFile(file: string): void {
  const wal = statSync(`${file}-wal`, { throwIfNoEntry: false });
  if (!wal?.size || sizeOf(file) > 0) return;
  copyFileSync(`${file}-wal`, `${file}.left-${Math.round(wal.mtimeMs)}-wal`);
}

export function versionOf(database: Database, newestKnown: number): number {
  const [version] = database.prepare('PRAGMA user_version').pluck().all() as [number];
  if (version > newestKnown) {
    throw new NewerFormatError(
      `${database.file} has format ${version}, and this release reads up to ${newestKnown}; upgrade Rackwarden`,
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
