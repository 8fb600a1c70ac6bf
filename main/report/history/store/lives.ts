import type { RogueLife } from '../../../../shared/contract/history';
import type { Page } from '../../../../shared/contract/page';
import { wordsOf } from '../../../../shared/words';
import { ARGS_WITHOUT_SECRETS, holdingSecrets } from '../../../config/policy/secret-patterns';
import { asJson, type Sql } from './history-file';

const FIRST = ['startedAt', 'firstSeenAt'] as const;
const GREATEST = ['lastSeenAt', 'peakProcesses', 'peakBytes', 'peakGpus', 'cpuSeconds'] as const;
const LATEST = ['user', 'command', 'args', 'explanation', 'origin', 'ended'] as const;
const COLUMNS: readonly (keyof RogueLife)[] = ['id', 'host', ...FIRST, ...GREATEST, ...LATEST];

/** Merges and never adds, so a restart or a second console extends a life without doubling it. */
const UPSERT = `INSERT INTO lives (${COLUMNS.join()})
  SELECT ${COLUMNS.map((name) => `value ->> '${name}'`).join()} FROM json_each(?) WHERE true
  ON CONFLICT DO UPDATE SET ${[
    ...FIRST.map((name) => `${name} = min(${name}, excluded.${name})`),
    ...GREATEST.map((name) => `${name} = max(${name}, excluded.${name})`),
    ...LATEST.map((name) => `${name} = iif(excluded.lastSeenAt >= lastSeenAt, excluded.${name}, ${name})`),
  ].join()}`;

function select(sql: Sql, clauses: string, ...parameters: (string | number | null)[]): RogueLife[] {
  return sql
    .all<RogueLife>(`SELECT * FROM lives ${clauses}`, ...parameters)
    .map((life) => ({ ...life, ended: Boolean(life.ended) }));
}

export function saveLives(sql: Sql, lives: readonly RogueLife[]): void {
  sql.run(UPSERT, asJson(lives));
}

export function livesById(sql: Sql, ids: string[]): RogueLife[] {
  return select(sql, 'WHERE id IN (SELECT value FROM json_each(?))', asJson(ids));
}

export interface LivesQuery {
  from: number;
  to: number;
  user?: string;
  text?: string;
  offset: number;
  limit: number;
  /** Given for a viewer, whose text must not match a secret. */
  secretPatterns?: readonly string[];
}

export function livesSeen(
  sql: Sql,
  { from, to, user, text = '', offset, limit, secretPatterns }: LivesQuery,
): Page<RogueLife> {
  const words = wordsOf(text);
  const hasWord = ` AND instr(lower(concat_ws(char(10), host, user, command, ${ARGS_WITHOUT_SECRETS}, origin, explanation)), ?) > 0`;
  const where = `WHERE lastSeenAt >= ? AND firstSeenAt <= ? AND user = coalesce(?, user)${hasWord.repeat(words.length)}`;
  const without = (unsearched: string): (string | number | null)[] => [
    from,
    to,
    user ?? null,
    ...words.flatMap((word) => [unsearched, word]),
  ];
  let parameters = without('[]');
  if (secretPatterns && words.length > 0) {
    const matches = sql.all<{ args: string }>(`SELECT DISTINCT args FROM lives ${where}`, ...parameters);
    parameters = without(
      holdingSecrets(
        matches.map(({ args }) => args),
        secretPatterns,
      ),
    );
  }
  const [counted] = sql.all<{ total: number }>(`SELECT count(*) AS total FROM lives ${where}`, ...parameters);
  const rows = select(
    sql,
    `${where} ORDER BY firstSeenAt DESC, id LIMIT ? OFFSET ?`,
    ...parameters,
    limit,
    offset,
  );
  return { total: counted?.total ?? 0, offset, rows };
}
