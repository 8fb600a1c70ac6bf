import { InputError } from '../../../shared/errors';
import { jobFlagIn, parseQuery } from '../../config/policy/query/parse-query';
import type { RowSelection } from '../../node/model/row-selection';
import type { Process } from '../../node/model/snapshot';
import { matcherOf, type QueriedNode, type Test } from '../../rules/query/fields';
import type { JudgedNode } from '../judged-node';

/** `sift` gives the same answers for a whole selection, a column at a time where it can. */
type NodeTest = ((process: Process) => boolean) & { sift?: (selection: RowSelection) => void };

export type Query = (node: JudgedNode) => NodeTest;

export const MATCHES_NOTHING = (): boolean => false;

/** Before a query, it makes that search command lines with their secrets masked. */
export const OVER_MASKED = '\0';

function overMasked(node: JudgedNode): QueriedNode {
  const { host, judgements, rogues, mask } = node;
  return { host, judgements, rogues, originOf: (node as QueriedNode).originOf?.bind(node), searchedAs: mask };
}

/** Throws an `InputError` for a query that cannot be read. */
export function compileQuery(text: string): Query {
  const isMasked = text.startsWith(OVER_MASKED);
  const parsed = parseQuery(text.replaceAll(OVER_MASKED, ''));
  const flag = jobFlagIn(parsed);
  if (flag) throw new InputError(`"${flag}" is a flag of jobs, not of processes; look for it among the jobs`);
  const clauses = parsed.map((clause) => ({ matcher: matcherOf(clause), wanted: !clause.negated }));

  return (node) => {
    const { snapshot } = node;
    if (snapshot === null) return MATCHES_NOTHING;
    const queried = isMasked ? overMasked(node) : node;
    const tests: { test: Test; wanted: boolean }[] = [];
    for (const { matcher, wanted } of clauses) {
      const test = matcher(queried, snapshot);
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
