import { ALLOCATED_HOURS, type AllocatedHours, type Waste } from '../../../../shared/contract/history';
import { formatDateTime } from '../../../../shared/format';
import { asJson, hasColumn, type Sql } from './history-file';
import type { Stretch } from './tiers';

/** What one rogue held in one stretch of the record. */
export interface Share extends Omit<Waste, 'rogues'> {
  id: string;
  user: string;
  node: string;
}

/** The account is empty where the scheduler names none. */
export type AllocationShare = AllocatedHours & { user: string; account: string };

/** A local day, or a part of one. */
export interface Day {
  day: string;
  from: number;
  to: number;
}

export interface Totals {
  day: string;
  /** Watched, and how many of them were judged too. */
  hours: number;
  judged: number;
  rogues: Share[];
  allocations: AllocationShare[];
}

const MONTHS_KEPT = 13;
const ROGUE_HOURS = ['coreHours', 'memoryGibHours', 'gpuHours'];

/** The hours of a sample that fall inside the period from ?4 until ?5. */
const HOURS = 'covered / 3600000.0 * max(0, min(at + step, ?5) - max(at, ?4)) / (1.0 * step)';
const GIB_HOURS = `${HOURS} / 1073741824.0`;
const IN_STRETCH = 'step = ?1 AND at >= ?2 AND at < ?3';

const SHARES = `SELECT id, user, host AS node, ${ROGUE_HOURS.join()} FROM (
    SELECT part, total(usedCores * ${HOURS}) AS coreHours,
      total(usedBytes * ${GIB_HOURS}) AS memoryGibHours, total(gpus * ${HOURS}) AS gpuHours
    FROM rogue_samples WHERE ${IN_STRETCH} GROUP BY part
  ) JOIN lives ON id = part`;

const ALLOCATIONS = `SELECT subject AS user, part AS account, ${['allocated', 'unused']
  .map(
    (
      what,
    ) => `total(${what}Cores * ${HOURS}) AS ${what}CoreHours, total(${what}Gpus * ${HOURS}) AS ${what}GpuHours,
      total(${what}Bytes * ${GIB_HOURS}) AS ${what}GibHours`,
  )
  .join()} FROM allocation_samples WHERE ${IN_STRETCH} GROUP BY subject, part`;

export function dayOf(at: number): string {
  return formatDateTime(at).slice(0, 10);
}

/** Cuts a period at each local midnight. */
export function daysOver(from: number, to: number): Day[] {
  const days: Day[] = [];
  for (let at = from; at < to;) {
    const midnight = new Date(at).setHours(24, 0, 0, 0);
    days.push({ day: dayOf(at), from: at, to: Math.min(midnight, to) });
    at = midnight;
  }
  return days;
}

function hasDays(sql: Sql): boolean {
  return hasColumn(sql, 'days', 'day');
}

/** Of the samples of a stretch, as far as they lie within the day. */
export function totalsOver(
  sql: Sql,
  { step, from, to }: Stretch,
  day: Day,
  withAllocations: boolean,
): Totals {
  const select = <Row>(text: string): Row[] => sql.all<Row>(text, step, from, to, day.from, day.to);
  // An earlier release did not record whether it could judge.
  const judged = hasColumn(sql, 'cluster_samples', 'judged') ? 'coalesce(judged, 1)' : 1;
  const [watched = { hours: 0, judged: 0 }] = select<Pick<Totals, 'hours' | 'judged'>>(
    `SELECT total(${HOURS}) AS hours, total(${judged} * ${HOURS}) AS judged
     FROM cluster_samples WHERE ${IN_STRETCH} AND liveNodes > 0`,
  );
  const allocations = withAllocations && hasDays(sql) ? select<AllocationShare>(ALLOCATIONS) : [];
  return { day: day.day, ...watched, rogues: select<Share>(SHARES), allocations };
}

export function saveDay(sql: Sql, totals: Totals, firstAt: number, lastAt: number): void {
  const addUp = (names: readonly string[]): string =>
    names.map((name) => `${name} = ${name} + excluded.${name}`).join();
  const addRows = (table: string, labels: string[], figures: readonly string[], rows: unknown): void =>
    sql.run(
      `INSERT INTO ${table} (day, ${[...labels, ...figures].join()})
       SELECT ?, ${[...labels, ...figures].map((name) => `value ->> '${name}'`).join()} FROM json_each(?) WHERE true
       ON CONFLICT DO UPDATE SET ${addUp(figures)}`,
      totals.day,
      asJson(rows),
    );
  sql.run(
    `INSERT INTO days VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET ${addUp(['hours', 'judged'])},
       firstAt = min(firstAt, excluded.firstAt), lastAt = max(lastAt, excluded.lastAt)`,
    totals.day,
    firstAt,
    lastAt,
    totals.hours,
    totals.judged,
  );
  addRows('day_rogues', ['id', 'user', 'node'], ROGUE_HOURS, totals.rogues);
  addRows('day_allocations', ['user', 'account'], ALLOCATED_HOURS, totals.allocations);
}

/** For samples that are deleted in the same transaction, so that two consoles add nothing twice. */
export function addToDays(sql: Sql, { step, from, to }: Stretch): void {
  for (const day of daysOver(from, to)) {
    const [{ first, last } = { first: null, last: 0 }] = sql.all<{ first: number | null; last: number }>(
      `SELECT min(at) AS first, max(at) + step AS last FROM cluster_samples WHERE ${IN_STRETCH}`,
      step,
      day.from,
      day.to,
    );
    if (first === null) continue;
    const totals = totalsOver(sql, { ...day, step }, { ...day, from: first, to: last }, true);
    saveDay(sql, totals, first, last);
  }
}

export function pruneDays(sql: Sql, now: number): void {
  const oldest = new Date(now);
  oldest.setMonth(oldest.getMonth() - MONTHS_KEPT);
  for (const table of ['days', 'day_rogues', 'day_allocations'])
    sql.run(`DELETE FROM ${table} WHERE day < ?`, dayOf(oldest.getTime()));
}

/** A day cannot be cut, so it counts whole if the middle of its record is in the period. */
export function storedDays(sql: Sql, since: number, until: number, withAllocations: boolean): Totals[] {
  if (!hasDays(sql)) return [];
  const days = sql.all<Pick<Totals, 'day' | 'hours' | 'judged'>>(
    'SELECT day, hours, judged FROM days WHERE (firstAt + lastAt) / 2 >= ? AND (firstAt + lastAt) / 2 < ?',
    since,
    until,
  );
  return days.map((watched) => ({
    ...watched,
    rogues: sql.all('SELECT * FROM day_rogues WHERE day = ?', watched.day),
    allocations: withAllocations ? sql.all('SELECT * FROM day_allocations WHERE day = ?', watched.day) : [],
  }));
}

export function firstDayAt(sql: Sql): number | null {
  if (!hasDays(sql)) return null;
  return sql.all<{ at: number | null }>('SELECT min(firstAt) AS at FROM days')[0]?.at ?? null;
}
