import {
  SIMULATED_SUFFIX,
  type AuditEntry,
  type AuditPage,
  type AuditQuery,
} from '../../../shared/contract/reap';
import { Database, isDamage } from '../../base/sqlite/connection';
import { versionOf } from '../../base/sqlite/database';
import { ARGS_WITHOUT_SECRETS, holdingSecrets } from '../../config/policy/secret-patterns';
import { readableEntries } from './salvage';
import { AUDIT_MIGRATIONS } from './schema';

const EXACT_FILTERS = ['cluster', 'event', 'outcome', 'host', 'user', 'operator', 'requestId'] as const;
const SEARCHED = `host, user, operator, ${ARGS_WITHOUT_SECRETS}, evidence, detail, pid, requestId, reason, action, event, outcome`;

/** `clusterOrDemo` is a name as an admin would type it, which fits the demo's without its suffix. */
export type EntryQuery = AuditQuery & {
  clusterOrDemo?: string;
  /** Given for a viewer, whose text must not match a secret. */
  secretPatterns?: readonly string[];
};

function conditionOf(query: EntryQuery, unsearched = '[]'): { where: string; values: unknown[] } {
  const conditions: [sql: string, value: string | string[] | number | undefined][] = [
    ...EXACT_FILTERS.map((column): [string, string | undefined] => [`${column} = ?`, query[column]]),
    ...(query.text?.split(/\s+/) ?? []).map((word): [string, string[]] => [
      `instr(lower(concat_ws(char(10), ${SEARCHED})), lower(?)) > 0`,
      [unsearched, word],
    ]),
    // What a warning's deadline does on a node is the request `ID/HOST`.
    [`instr(requestId || '/', ?) = 1`, query.wholeRequest && `${query.wholeRequest.split('/')[0]}/`],
    [
      `(cluster GLOB '*${SIMULATED_SUFFIX}') = ?`,
      query.simulated === undefined ? undefined : Number(query.simulated),
    ],
    [`? IN (cluster, replace(cluster, '${SIMULATED_SUFFIX}', ''))`, query.clusterOrDemo],
    ['at >= ?', query.since],
    ['at <= ?', query.until],
    ['sequence < ?', query.before],
  ];
  const given = conditions.filter(([, value]) => value !== undefined);
  return {
    where: ['1', ...given.map(([sql]) => sql)].join(' AND '),
    values: given.flatMap(([, value]) => value),
  };
}

function pageOf(rows: AuditEntry[], limit: number): AuditPage {
  const entries = rows.slice(0, limit);
  return { entries, next: rows.length > limit ? (entries.at(-1)?.sequence ?? null) : null };
}

function unsearchedIn(database: Database, query: EntryQuery): string | undefined {
  if (!query.secretPatterns || !query.text) return undefined;
  const { where, values } = conditionOf(query);
  const select = database.prepare(`SELECT DISTINCT args FROM entries WHERE ${where}`).pluck();
  return holdingSecrets(select.all(values) as (string | null)[], query.secretPatterns);
}

export function queryEntries(database: Database, query: EntryQuery): AuditPage {
  const { where, values } = conditionOf(query, unsearchedIn(database, query));
  const select = database.prepare(`SELECT * FROM entries WHERE ${where} ORDER BY sequence DESC LIMIT ?`);
  return pageOf(select.all([...values, query.limit + 1]) as AuditEntry[], query.limit);
}

/** Reads a log that exists, and changes nothing in it. A damaged one gives the entries that can still be read. */
export function queryFile(file: string, query: EntryQuery, onDamage: (message: string) => void): AuditPage {
  const database = new Database(file);
  try {
    versionOf(database, AUDIT_MIGRATIONS.length);
    return queryEntries(database, query);
  } catch (error) {
    if (!isDamage(error) || (query.secretPatterns && query.text)) throw error;
    const { where, values } = conditionOf(query);
    const rows = readableEntries(database, where, values, { before: query.before, limit: query.limit + 1 });
    onDamage(`${error.message}; the entries that cannot be read are left out`);
    return pageOf(rows, query.limit);
  } finally {
    database.close();
  }
}

/** The requests that ended some process in the period. A cluster's name can change, so it serves only without an id. */
export function reapsIn(
  file: string,
  cluster: { id: string; name: string },
  since: number,
  until: number,
): { at: number; processes: number }[] {
  const database = new Database(file);
  try {
    versionOf(database, AUDIT_MIGRATIONS.length);
    const select = database.prepare(
      `SELECT min(at) AS at, count(*) AS processes FROM entries LEFT JOIN requests ON requests.id = requestId
       WHERE outcome = 'gone' AND at >= ? AND at < ? AND coalesce(clusterId = ?, cluster = ?)
       GROUP BY substr(requestId, 1, instr(requestId || '/', '/') - 1)`,
    );
    return select.all([since, until, cluster.id, cluster.name]) as { at: number; processes: number }[];
  } finally {
    database.close();
  }
}
