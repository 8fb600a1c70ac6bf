import { z } from 'zod';
import { JOB_FLAGS } from '../../../../shared/contract/dashboard';
import { InputError } from '../../../../shared/errors';
import { quoted } from '../../../../shared/hosts/limits';
import { ROGUE_REASONS } from '../../../../shared/verdict';
import { readWith } from '../values';
import { type Clause, jobFlagIn, parseQuery } from './parse-query';

/** A query in a policy. */
export interface Where {
  text: string;
  clauses: readonly Clause[];
}

/** What a rule is about: rogues; work with a flag, rogue or not; work beside its owner's job; or whole jobs. */
export type Subject = 'rogues' | 'flagged' | 'outside-jobs' | 'jobs';

const JOB_FIELDS = ['flag', 'user', 'host', 'job', 'age', 'gpus'];
const HAS_ONE_VALUE = new Set(['user', 'host', 'name', 'origin', 'reason', 'state']);
const GROWING = new Set(['age', 'time', 'childtime', 'faults']);
const FIXED = new Set(['pid', 'uid']);

/** Whether it may fail in one frame and hold again in the next. */
export function fluctuates({ field, numbers }: Clause): boolean {
  if (numbers.length === 0) return field === 'state' || field === 'flag';
  return !GROWING.has(field ?? '') && !FIXED.has(field ?? '');
}

export function changesWithTime(clause: Clause): boolean {
  return fluctuates(clause) || GROWING.has(clause.field ?? '');
}

/** Whether it says what to leave alone, as `!name:python`, `cpu<1` and `gpus:0` do. */
export function leavesOut({ negated, operator, numbers }: Clause): boolean {
  return negated || operator.startsWith('<') || (operator === ':' && numbers.includes(0));
}

function wanted({ clauses }: Where, name: string): string[] {
  return clauses.flatMap(({ field, negated, names }) => (field === name && !negated ? names : []));
}

export function subjectOfRule({ where }: { where?: Where }): Subject {
  if (!where) return 'rogues';
  if (jobFlagIn(where.clauses)) return 'jobs';
  const flags = wanted(where, 'flag');
  return flags.includes('outside-job-limits') ? 'outside-jobs' : flags.length > 0 ? 'flagged' : 'rogues';
}

/** A search shows what it has found, and a policy does not: so what is only odd there is refused here. */
function readWhere(text: string): Where {
  const clauses = parseQuery(text);
  if (clauses.length === 0) throw new InputError('expected a query, such as origin:editor age>8h');
  const seen = new Set<string>();
  for (const { field, value, negated, names } of clauses) {
    if (field === null)
      throw new InputError(
        `${quoted(value)} has no field; in a policy every term needs one, such as cmd: for part of the command line`,
      );
    if (field === 'group')
      throw new InputError(
        'group: depends on how the nodes were named; use host:, or exempt.groups for a group of users',
      );
    if (field === 'name' && names.some((name) => name.startsWith('/')))
      throw new InputError('name: is a program without its folder; use cmd: for a path');
    if (negated || !HAS_ONE_VALUE.has(field) || value.includes('*')) continue;
    if (seen.has(field))
      throw new InputError(
        `every term must match, so ${field}: cannot come twice; put commas between values`,
      );
    seen.add(field);
  }
  return { text: text.trim(), clauses };
}

function requireAmong({ clauses }: Where, name: string, words: readonly string[], cause: string): void {
  const named = clauses.flatMap(({ field, names }) => (field === name ? names : []));
  const wrong = named.find((word) => !words.includes(word));
  if (wrong !== undefined) throw new InputError(`${name}:${wrong} ${cause}`);
}

function readRuleWhere(text: string): Where {
  const where = readWhere(text);
  const subject = subjectOfRule({ where });
  if (subject === 'jobs') {
    requireAmong(where, 'flag', JOB_FLAGS, "is a flag of processes, and cannot go with a job's");
    const other = where.clauses.find(({ field }) => !JOB_FIELDS.includes(field ?? ''));
    if (other) throw new InputError(`a job has no ${other.field}; its fields are ${JOB_FIELDS.join(', ')}`);
    if (wanted(where, 'flag').length === 0) throw new InputError('name a flag that the job must have');
  } else if (subject === 'rogues') {
    requireAmong(where, 'verdict', ['rogue'], 'has no place here, since rules take only rogues');
    requireAmong(where, 'reason', ROGUE_REASONS, `is no rogue's; those are ${ROGUE_REASONS.join(', ')}`);
  }
  return where;
}

function readExemptWhere(text: string): Where {
  const where = readWhere(text);
  requireAmong(where, 'verdict', [], 'has no place here, since an exemption decides the verdict');
  const reasons = ROGUE_REASONS.filter((reason) => reason !== 'rogue-parent');
  requireAmong(where, 'reason', reasons, `cannot be exempted; these can: ${reasons.join(', ')}`);
  const flag = jobFlagIn(where.clauses);
  if (flag) throw new InputError(`flag:${flag} is a flag of jobs, which need no exemption`);
  return where;
}

const query = z.string({ error: 'expected a query such as origin:editor, with no space after a colon' });

export const ruleWhereSchema = query.transform(readWith(readRuleWhere));
export const exemptWhereSchema = query.transform(readWith(readExemptWhere));
