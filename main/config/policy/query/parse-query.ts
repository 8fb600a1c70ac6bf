import { JOB_FLAGS } from '../../../../shared/contract/dashboard';
import { ORIGIN_KINDS } from '../../../../shared/contract/rogues';
import { InputError } from '../../../../shared/errors';
import { listFigures, NODE_FIGURES, PROCESS_FIGURES, type Unit } from '../../../../shared/figures';
import { expandHostList } from '../../../../shared/hosts/hostlist';
import { REASONS, VERDICTS } from '../../../../shared/verdict';
import { nearMiss } from '../near-miss';
import { parseDuration, parsePercent, parseSize } from '../quantities';
import { type Term, termsOf } from './terms';

/** A term that has been checked. It is plain data, so a policy can take it to another thread. */
export interface Clause extends Term {
  /** Any of these: `names` for a field of names or words, and `numbers` for a figure. */
  names: readonly string[];
  numbers: readonly number[];
}

interface Syntax {
  example: string;
  read: (term: Term) => Partial<Clause>;
}

function valuesOf({ field, operator, value }: Term): string[] {
  if (operator !== ':')
    throw new InputError(`${field} is not a number, so it takes ":" and not "${operator}"`);
  const values = value.split(',').map((item) => item.trim());
  if (values.includes('')) throw new InputError(`${field} has a comma with no value beside it`);
  return values;
}

function parseWhole(text: string): number {
  if (!/^-?\d+$/.test(text)) throw new InputError(`"${text}" is not a whole number`);
  return Number(text);
}

function parseDecimal(text: string): number {
  if (!/^\d+(?:[.]\d+)?$/.test(text)) throw new InputError(`"${text}" is not a number`);
  return Number(text);
}

const PARSERS: Record<Unit, (text: string) => number> = {
  percent: parsePercent,
  bytes: parseSize,
  bytesPerSecond: (text) => parseSize(text.replace(/\/s$/, '')),
  seconds: (text) => parseDuration(text) / 1000,
  count: parseWhole,
  decimal: parseDecimal,
};

function figure(example: string, unit: Unit = 'count'): Syntax {
  return {
    example,
    read: (term) => ({ numbers: (term.operator === ':' ? valuesOf(term) : [term.value]).map(PARSERS[unit]) }),
  };
}

function named(example: string): Syntax {
  return { example, read: (term) => ({ names: valuesOf(term) }) };
}

function worded(example: string, words: readonly string[]): Syntax {
  return {
    example,
    read: (term) => {
      const names = valuesOf(term).map((value) => value.toLowerCase());
      const wrong = names.find((value) => !words.includes(value));
      if (wrong === undefined) return { names };
      const meant = nearMiss(wrong, words);
      const advice = meant === null ? `it is one of ${words.join(', ')}` : `did you mean "${meant}"?`;
      const article = term.field === 'origin' ? 'an' : 'a';
      throw new InputError(`"${wrong}" is not ${article} ${term.field}; ${advice}`);
    },
  };
}

function readStates(term: Term): Partial<Clause> {
  const names = valuesOf(term).map((state) => state.toUpperCase());
  if (names.some((state) => state.length > 1))
    throw new InputError('A state is one letter: R, S, D, T, Z or I');
  return { names };
}

const declared = (figures: { unit: Unit; search?: readonly [string, string] }[]): Record<string, Syntax> =>
  Object.fromEntries(
    figures.flatMap(({ unit, search }) => (search ? [[search[0], figure(search[1], unit)]] : [])),
  );

/** In the order that they are tried, which is the cheapest first. */
const FIELDS = new Map<string, Syntax>(
  Object.entries({
    host: {
      example: 'host:n[01-16]',
      read: (term) => ({ names: term.value.includes('[') ? expandHostList(term.value) : valuesOf(term) }),
    },
    group: named('group:gpu'),
    ...declared(listFigures(NODE_FIGURES)),
    user: named('user:u2001'),
    pid: figure('pid:4711'),
    ppid: figure('ppid:1'),
    uid: figure('uid>=1000'),
    ...declared(listFigures(PROCESS_FIGURES)),
    age: figure('age>1d', 'seconds'),
    nice: figure('nice<0'),
    gpus: figure('gpus>0'),
    verdict: worded('verdict:rogue', VERDICTS),
    reason: worded('reason:job-ended', REASONS),
    flag: worded('flag:foreign-gpu', ['outside-job-limits', 'foreign-gpu', ...JOB_FLAGS]),
    state: { example: 'state:D', read: readStates },
    name: named('name:java'),
    job: named('job:4242'),
    container: named('container:docker'),
    cmd: { example: 'cmd:train.py', read: () => ({}) },
    origin: worded('origin:editor', ORIGIN_KINDS),
  } satisfies Record<string, Syntax>),
);

const ALIASES = new Map(
  Object.entries({
    node: 'host',
    memory: 'mem',
    rss: 'mem',
    gpu: 'gpus',
    command: 'cmd',
    args: 'cmd',
    owner: 'user',
    flags: 'flag',
  }),
);

export const FIELD_NAMES = [...FIELDS.keys()];
export const FIELD_EXAMPLES = [...FIELDS.values()].map(({ example }) => example);

function clauseOf(term: Term): Clause {
  const clause = { ...term, names: [], numbers: [] };
  if (term.field === null) return clause;
  const syntax = FIELDS.get(term.field);
  if (!syntax) {
    const meant = nearMiss(term.field, [...FIELD_NAMES, ...ALIASES.keys()]);
    const advice = meant === null ? `The fields are ${FIELD_NAMES.join(', ')}.` : `Did you mean "${meant}"?`;
    throw new InputError(`"${term.field}" is not a field. ${advice} To look for the text, put it in quotes.`);
  }
  if (term.value === '') throw new InputError(`${term.field} needs a value, as in ${syntax.example}`);
  return { ...clause, ...syntax.read(term) };
}

function costOf({ field }: Term): number {
  return field === null ? FIELD_NAMES.length : FIELD_NAMES.indexOf(field);
}

/** Reads a query such as `user:u2001 cpu>50 verdict:rogue python`. Throws an `InputError`. */
export function parseQuery(text: string): Clause[] {
  return termsOf(text, (name) => FIELDS.has(name) || ALIASES.has(name))
    .map((term) => ({ ...term, field: ALIASES.get(term.field ?? '') ?? term.field }))
    .sort((a, b) => costOf(a) - costOf(b))
    .map(clauseOf);
}

/** The first flag of jobs that a query names. */
export function jobFlagIn(clauses: readonly Clause[]): string | undefined {
  return JOB_FLAGS.find((flag) =>
    clauses.some(({ field, names }) => field === 'flag' && names.includes(flag)),
  );
}
