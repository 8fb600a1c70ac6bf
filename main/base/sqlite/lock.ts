import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Libsql from 'libsql';

export interface Lock {
  release(): void;
}

/**
 * Null while another holder has it, in this process or any other. SQLite takes the operating system's own file
 * lock, which ends with its process however that ends, and needs no free space.
 */
export function tryLock(file: string): Lock | null {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const database = new Libsql(file);
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return { release: () => void database.close() };
  } catch (error) {
    database.close();
    if (error instanceof Libsql.SqliteError && error.code === 'SQLITE_BUSY') return null;
    throw error;
  }
}

/** Whether someone holds the lock. Those who only look do not stand in each other's way. */
export function isLocked(file: string): boolean {
  if (!existsSync(file)) return false;
  const database = new Libsql(file);
  try {
    database.exec('PRAGMA schema_version');
    return false;
  } catch (error) {
    if (error instanceof Libsql.SqliteError && error.code === 'SQLITE_BUSY') return true;
    throw error;
  } finally {
    database.close();
  }
}
