import type { PolicyEntry } from './entries';
import { type ListedNames, questionFor } from './listed-names';
import { namesLike } from './near-miss';
import type { Policy } from './policy';
import { DEFAULT_SERVICE_USERS } from './schema';

/** An entry, and a name that it does not match as it is written. */
export interface Reading {
  entry: PolicyEntry;
  meant: string;
  /** The list of users has the name of a group; `meant` is then its gid. */
  isGroup?: true;
}

export interface Slip extends Reading {
  typed: string;
  /** The node has yet to say whether `typed` exists. */
  isPending?: boolean;
}

/** A name in an entry that a node does not know, or has not answered about. */
interface Unconfirmed {
  entry: PolicyEntry;
  typed: string;
  isPending: boolean;
  isLike: (name: string) => boolean;
}

export interface AccountFindings {
  /** What the directory leaves no doubt about: its own spelling of a name, or names that were run together. */
  certain: Reading[];
  unconfirmed: Unconfirmed[];
}

export const NO_ANSWERS: ListedNames = new Map();
const findings = new WeakMap<readonly PolicyEntry[], WeakMap<ListedNames, AccountFindings>>();

function examine(entry: PolicyEntry, answers: ListedNames, { certain, unconfirmed }: AccountFindings): void {
  /** The node's own spelling; null if it has no such account, and undefined until it has answered. */
  const spellingOf = (typed: string): string | null | undefined => {
    const question = questionFor({ kind: entry.kind, text: typed });
    // A list that replaces the default one repeats it, whether or not the site has those accounts.
    if (question === null || (entry.key === 'serviceUsers' && DEFAULT_SERVICE_USERS.includes(typed)))
      return typed;
    const answer = answers.get(question);
    const ignoresCase = answer === null && entry.key === 'schedulerUsers';
    const found = ignoresCase ? answers.get(`user:${typed.toLowerCase()}`) : answer;
    return found && found.name;
  };
  const doubt = (typed: string, isPending: boolean): void =>
    void unconfirmed.push({ entry, typed, isPending, isLike: namesLike(typed) });

  const whole = spellingOf(entry.text);
  const parts = (entry.parts ?? []).map((typed) => ({ typed, name: spellingOf(typed) }));
  if (whole === entry.text) return;
  if (whole) {
    certain.push({ entry, meant: whole });
  } else if (whole === null && parts.length > 0 && parts.every(({ name }) => name)) {
    for (const { name } of parts) certain.push({ entry, meant: name ?? '' });
  } else {
    const isPending = whole === undefined || parts.some(({ name }) => name === undefined);
    doubt(entry.text, isPending);
    for (const { typed, name } of parts) {
      if (name === null) doubt(typed, isPending);
      else unconfirmed.push({ entry, typed, isPending, isLike: (known) => known === (name ?? typed) });
    }
  }
}

/** What one node's directory says about the users and groups of a policy. */
export function accountFindings({ entries }: Policy, given?: ListedNames): AccountFindings {
  const answers = given?.size ? given : NO_ANSWERS;
  const byAnswers = findings.get(entries) ?? new WeakMap<ListedNames, AccountFindings>();
  findings.set(entries, byAnswers);
  let found = byAnswers.get(answers);
  if (!found) {
    byAnswers.set(answers, (found = { certain: [], unconfirmed: [] }));
    for (const entry of entries)
      if (entry.kind === 'user' || entry.kind === 'group') examine(entry, answers, found);
  }
  return found;
}

interface Accounts {
  userNames: ReadonlyMap<number, string | null>;
  groupNames: ReadonlyMap<number, string | null>;
  listedNames?: ListedNames;
}

/** The accounts seen on a node that an entry which names no account was plainly meant for. */
export function accountSlipsOn(policy: Policy, { userNames, groupNames, listedNames }: Accounts): Slip[] {
  const [users, groups] = [[...userNames], [...groupNames]];
  return accountFindings(policy, listedNames).unconfirmed.flatMap(({ entry, typed, isPending, isLike }) => {
    const seen = entry.kind === 'user' ? users : groups;
    const isWhole = typed === entry.text;
    const compared = (name: string | null): string | null | undefined =>
      entry.key === 'schedulerUsers' ? name?.toLowerCase() : name;
    if (isWhole && seen.some(([, name]) => compared(name) === compared(typed))) return [];
    const slips: Slip[] = seen.flatMap(([id, name]) => {
      const meant = [name, ...(isWhole ? [] : [String(id)])].find((known) => known !== null && isLike(known));
      return meant ? [{ entry, typed, meant, isPending }] : [];
    });
    const group =
      entry.kind === 'user' && isWhole && listedNames?.get(`group:${typed.replace(/^[@%+]/, '')}`);
    return group ? [...slips, { entry, typed, meant: String(group.id), isGroup: true }] : slips;
  });
}
