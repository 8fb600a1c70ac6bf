import type { AuditEntry } from '../../../shared/contract/reap';
import { isDamage, type Database } from '../../base/sqlite/connection';
import { sizeOf } from '../../base/sqlite/database';

/** No entry takes fewer bytes, which bounds the numbers in a file that no longer says how far they go. */
const SMALLEST_ENTRY_BYTES = 64;

/** Nothing, if the rows lie on a damaged page. */
export function unlessDamaged<Row>(read: () => Row[]): Row[] {
  try {
    return read();
  } catch (error) {
    if (isDamage(error)) return [];
    throw error;
  }
}

/** The entries that match, newest first. Each is looked up alone, so a damaged page hides only its own. */
export function readableEntries(
  database: Database,
  condition: string,
  values: readonly unknown[],
  { before = Infinity, limit = Infinity }: { before?: number; limit?: number } = {},
): AuditEntry[] {
  // SQLite otherwise refuses the whole of a file whose end was cut off.
  database.exec('PRAGMA writable_schema = ON');
  // This throws if not even the tables' definitions are left.
  database.prepare('SELECT * FROM entries LIMIT 0').all();
  const [last = Math.ceil(sizeOf(database.file) / SMALLEST_ENTRY_BYTES)] = unlessDamaged(
    () => database.prepare('SELECT seq FROM sqlite_sequence').pluck().all() as number[],
  );
  const lookUp = database.prepare(`SELECT * FROM entries WHERE sequence = ? AND (${condition})`);
  const entries: AuditEntry[] = [];
  for (let sequence = Math.min(last, before); sequence > 0 && entries.length < limit; sequence--)
    entries.push(...unlessDamaged(() => lookUp.all([sequence, ...values]) as AuditEntry[]));
  return entries;
}
