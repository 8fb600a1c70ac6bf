import { InputError } from '../../../shared/errors';
import { nearMiss } from '../../config/policy/near-miss';
import type { RowSelection } from '../../node/model/row-selection';
import type { Process } from '../../node/model/snapshot';
import type { JudgedNode } from '../judged-node';
import { commandTest, FIELD_ALIASES, FIELDS, type Matcher, type Test } from './fields';
import { termsOf, type Term } from './terms';

/** `sift` gives the same answers for a whole selection, a column at a time where it can. */
type NodeTest = ((process: Process) => boolean) & { sift?: (selection: RowSelection) => void };

export type Query = (node: JudgedNode) => NodeTest;

const FIELD_NAMES = [...FIELDS.keys()];
export const MATCHES_NOTHING = (): boolean => false;

/** Plain text is looked for in the command line, and may also be a whole user name or a PID. */
function textMatcher(text: string): Matcher {
  const inCommand = commandTest(text);
  const user = text.toLowerCase();
  const pid = /^\d+$/.test(text) ? Number(text) : -1;
  return (_, { userNames }) => {
    let uid = -1;
    for (const [id, name] of userNames) if (name?.toLowerCase() === user) uid = id;
    return pid === -1 && uid === -1
      ? inCommand
      : (process) => process.pid === pid || process.uid === uid || inCommand(process);
  };
}

function matcherOf(term: Term): Matcher {
  if (term.field === null) return textMatcher(term.value);
  const field = FIELDS.get(term.field);
  if (!field) {
    const meant = nearMiss(term.field, [...FIELD_NAMES, ...FIELD_ALIASES.keys()]);
    const advice = meant === null ? `The fields are ${FIELD_NAMES.join(', ')}.` : `Did you mean "${meant}"?`;
    throw new InputError(`"${term.field}" is not a field. ${advice} To look for the text, put it in quotes.`);
  }
  if (term.value === '') throw new InputError(`${term.field} needs a value, as in ${field.example}`);
  return field.compile(term);
}

function costOf({ field }: Term): number {
  return field === null ? FIELD_NAMES.length : FIELD_NAMES.indexOf(field);
}

/** Reads a query such as `user:u2001 cpu>50 verdict:rogue python`. Throws an `InputError`. */
export function compileQuery(text: string): Query {
  const clauses = termsOf(text, (name) => FIELDS.has(name) || FIELD_ALIASES.has(name))
    .map((term) => ({ ...term, field: FIELD_ALIASES.get(term.field ?? '') ?? term.field }))
    .sort((a, b) => costOf(a) - costOf(b))
    .map((term) => ({ matcher: matcherOf(term), wanted: !term.negated }));

  return (node) => {
    const { snapshot } = node;
    if (snapshot === null) return MATCHES_NOTHING;
    const tests: { test: Test; wanted: boolean }[] = [];
    for (const { matcher, wanted } of clauses) {
      const test = matcher(node, snapshot);
      if (typeof test !== 'boolean') tests.push({ test, wanted });
      else if (test !== wanted) return MATCHES_NOTHING;
    }
    const matches: NodeTest = (process) => {
      for (const { test, wanted } of tests) if (test(process) !== wanted) return false;
      return true;
    };
    matches.sift = (selection) => {
      for (const { test, wanted } of tests) if (wanted && test.bounds) selection.keep(test.bounds);
      for (const { test, wanted } of tests) {
        const passes = (process: Process): boolean => test(process) === wanted;
        selection.keep(test.field ? { field: test.field, passes } : passes);
      }
    };
    return matches;
  };
}
