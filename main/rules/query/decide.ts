import { oncePerObject } from '../../base/memoise';
import { listsNode } from '../../config/inventory/host-match';
import type { Clause } from '../../config/policy/query/parse-query';
import { ancestorsOf } from '../../node/model/ancestry';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import { ownersIn } from '../owners';
import { matcherOf, namesTest, type QueriedNode } from './fields';

/** Null: it cannot be told yet. */
export type Answer = boolean | null;
export type Decider = (process: Process) => Answer;

export interface PolicyNode extends QueriedNode {
  /** Every name that it goes by. */
  readonly names: readonly string[];
}

/** As every host list of a policy does, it goes by any name of the machine. */
export const hostTest = oncePerObject(({ names }: Clause) => {
  const list = new Set(names);
  const fitsGlob = namesTest(names.filter((name) => name.includes('*')));
  return (hostNames: readonly string[]): boolean => listsNode(list, hostNames) || hostNames.some(fitsGlob);
});

/** Where a search would take a "no", because what could make it a "yes" has not been read. */
function isUnread({ field, names }: Clause, snapshot: NodeSnapshot): ((process: Process) => boolean) | null {
  if (field === 'cmd') return ({ args, state }) => !args && state !== 'Z';
  if (field === 'origin')
    return (process) =>
      [process, ...ancestorsOf(snapshot.processes, process)].some(
        ({ args, uid, state }) => args === null && state !== 'Z' && uid === process.uid,
      );
  if (field !== 'user' || names.every((name) => /^\d+$/.test(name))) return null;
  // A node whose directory is down says that its users have no names.
  const ownerOf = ownersIn(snapshot);
  const isDenied = names.some((name) => !/^\d+$/.test(name) && !snapshot.listedNames?.get(`user:${name}`));
  return (process) => isDenied && ownerOf(process)?.naming === 'nameless';
}

function deciderOfClause(clause: Clause, node: PolicyNode, snapshot: NodeSnapshot): Decider {
  const { field, negated } = clause;
  const test = field === 'host' ? hostTest(clause)(node.names) : matcherOf(clause)(node, snapshot);
  if (typeof test === 'boolean') return () => test !== negated;
  const unread = isUnread(clause, snapshot);
  return (process) => {
    // An editor's mark in unread arguments would outrank any other origin, and unread arguments are not a name.
    if (field !== 'user' && unread?.(process)) return null;
    const answer = test(process);
    return answer === null || (!answer && field === 'user' && unread?.(process)) ? null : answer !== negated;
  };
}

export function allOf<Item>(items: Iterable<Item>, answerFor: (item: Item) => Answer): Answer {
  let all: Answer = true;
  for (const item of items) {
    const answer = answerFor(item);
    if (answer === false) return false;
    if (answer === null) all = null;
  }
  return all;
}

/** A policy's query for one frame. Unlike a search, it tells "no" from "not known". */
export function deciderOf(clauses: readonly Clause[], node: PolicyNode, snapshot: NodeSnapshot): Decider {
  const deciders = clauses.map((clause) => deciderOfClause(clause, node, snapshot));
  return (process) => allOf(deciders, (decide) => decide(process));
}
