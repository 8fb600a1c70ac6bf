import type { AuditEntry } from '../../../shared/contract/reap';
import { isDamage, type Database } from '../../base/sqlite/connection';
import { inTransaction } from '../../base/sqlite/database';
import { readableEntries, unlessDamaged } from './salvage';
import { AUDIT_COLUMNS, INSERT_ENTRY } from './schema';

/** So long after its deadline, a warning may still be waiting for a node that is away. */
const WARNING_MATTERS_FOR_MS = 86_400_000;
const REQUEST_COLUMNS = ['id', 'clusterId', 'operator', 'action', 'deadline', 'finished'] as const;

type RequestRow = Record<(typeof REQUEST_COLUMNS)[number], string | number | null>;

/** A warning's cancellation and its reap at the deadline have ids of the form `ID/HOST`. */
const OF_OPEN_REQUESTS = `requestId IN (SELECT value FROM json_each(?1))
  OR substr(requestId, 1, instr(requestId, '/') - 1) IN (SELECT value FROM json_each(?1))`;

function entriesThatStillMatter(from: Database, openIds: string): AuditEntry[] {
  const condition = `action = 'cancel-warning' OR ${OF_OPEN_REQUESTS}`;
  try {
    const select = from.prepare(`SELECT * FROM entries WHERE ${condition} ORDER BY sequence`);
    return select.all([openIds]) as AuditEntry[];
  } catch (error) {
    if (!isDamage(error)) throw error;
    return unlessDamaged(() => readableEntries(from, condition.replaceAll('?1', '?2'), [openIds])).reverse();
  }
}

/**
 * Copies what decisions still rest on: cancellations, which protect work; the requests under way, with their
 * entries; and the id of every request, so that none runs twice. What the log has already is left out.
 */
export function carryOver(from: Database, to: Database, now: number): void {
  const requests = unlessDamaged(() => from.prepare('SELECT * FROM requests').all() as RequestRow[]);
  const open = requests.filter(
    ({ finished, deadline }) => !finished || Number(deadline) > now - WARNING_MATTERS_FOR_MS,
  );
  const entries = entriesThatStillMatter(from, JSON.stringify(open.map(({ id }) => id)));
  const insertRequest = to.prepare(
    `INSERT OR IGNORE INTO requests (${REQUEST_COLUMNS.join()}) VALUES (?, ?, ?, ?, ?, ?)`,
  );
  const findEntry = to.prepare(
    `SELECT 1 FROM entries WHERE ${AUDIT_COLUMNS.map((column) => `${column} IS ?`).join(' AND ')}`,
  );
  const insertEntry = to.prepare(INSERT_ENTRY);
  inTransaction(to, () => {
    for (const request of requests) insertRequest.run(REQUEST_COLUMNS.map((column) => request[column]));
    for (const entry of entries) {
      const values = AUDIT_COLUMNS.map((column) => entry[column]);
      if (findEntry.all(values).length === 0) insertEntry.run(values);
    }
  });
}
