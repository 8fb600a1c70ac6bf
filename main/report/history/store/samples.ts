import { asJson, type Sql } from './history-file';
import { labelsOf, SAMPLE_FIGURES, SAMPLE_KINDS, type SampleKind } from './schema';
import { FINEST_STEP_MS, floorTo, rolledUntil, TIERS, type Stretch } from './tiers';

/** `covered` is the milliseconds of the step that were measured. The rest are the kind's figures, then its labels. */
export type SampleRow = [
  at: number,
  subject: string,
  part: string,
  covered: number,
  ...(number | string | null)[],
];

export type StoredSample<Kind extends SampleKind> = {
  at: number;
  subject: string;
  part: string;
  covered: number;
} & Record<(typeof SAMPLE_FIGURES)[Kind][number], number | null>;

export const BUSIEST_KEPT = 5;

function columnsOf(kind: SampleKind): string[] {
  return ['covered', ...SAMPLE_FIGURES[kind], ...labelsOf(kind)];
}

/** A step has one row, from whichever console saw most of it, so two consoles never count anything twice. */
function upsert(kind: SampleKind, select: string): string {
  const columns = columnsOf(kind);
  return `INSERT INTO ${kind}_samples (step, at, subject, part, ${columns.join()}) ${select}
    ON CONFLICT DO UPDATE SET (${columns.join()}) = (${columns.map((name) => `excluded.${name}`).join()})
    WHERE excluded.covered > covered`;
}

export function insertSamples(sql: Sql, kind: SampleKind, rows: readonly SampleRow[]): void {
  const cells = Array.from({ length: 3 + columnsOf(kind).length }, (_, index) => `value ->> ${index}`);
  sql.run(
    upsert(kind, `SELECT ${FINEST_STEP_MS}, ${cells.join()} FROM json_each(?) WHERE true`),
    asJson(rows),
  );
}

function rollUpStatement(kind: SampleKind, finer: number, step: number): string {
  const figures = SAMPLE_FIGURES[kind].map((name) => {
    const mean = `total(${name} * covered) / sum(covered) FILTER (WHERE ${name} NOT NULL)`;
    return `round(${mean}, ${name.endsWith('Bytes') ? 0 : 4}) AS ${name}`;
  });
  // With one max() in a query, SQLite takes the bare labels from the row that has it.
  const rolled = `SELECT at / ${step} * ${step} AS start, subject, part, sum(covered) AS covered, max(at),
      ${[...figures, ...labelsOf(kind)].join()}
    FROM ${kind}_samples WHERE step = ${finer} AND at >= ? AND at < ? GROUP BY start, subject, part`;
  const place = 'row_number() OVER (PARTITION BY start, subject ORDER BY usedCores * covered DESC) AS place';
  const source =
    kind === 'process'
      ? `(SELECT *, ${place} FROM (${rolled})) WHERE place <= ${BUSIEST_KEPT}`
      : `(${rolled}) WHERE true`;
  return upsert(kind, `SELECT ${step}, start, subject, part, ${columnsOf(kind).join()} FROM ${source}`);
}

/** Rolls up every step that ended by `settledAt`, and that no console has rolled up yet. */
export function rollUp(sql: Sql, settledAt: number): void {
  for (const [index, { step }] of TIERS.entries()) {
    const finer = TIERS[index - 1];
    const [from, to] = [rolledUntil(sql, step, settledAt), floorTo(settledAt, step)];
    if (finer === undefined || from >= to) continue;
    for (const kind of SAMPLE_KINDS) sql.run(rollUpStatement(kind, finer.step, step), from, to);
  }
}

export function selectSamples<Kind extends SampleKind>(
  sql: Sql,
  kind: Kind,
  { step, from, to }: Stretch,
  subject?: string,
): StoredSample<Kind>[] {
  const select = `SELECT * FROM ${kind}_samples WHERE step = ?`;
  if (subject === undefined) return sql.all(`${select} AND at >= ? AND at < ?`, step, from, to);
  // Naming each step lets SQLite seek to the subject, and not read every node's rows.
  const steps = Array.from({ length: Math.ceil((to - from) / step) }, (_, index) => from + index * step);
  return sql.all(
    `${select} AND at IN (SELECT value FROM json_each(?)) AND subject = ?`,
    step,
    asJson(steps),
    subject,
  );
}
