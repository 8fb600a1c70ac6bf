import type { PolicyEntry } from './entries';
import type { Policy } from './policy';

/** A question to a node: has it an account of this name, or such a program in a system folder? */
export type ListedName = `${'user' | 'group' | 'program'}:${string}`;

/** What the node has under a name, which a directory may spell in another way. A program's id is 0. */
export interface Found {
  id: number;
  name: string;
}

/** Null: the node has no such thing. Absent: it has not answered yet. */
export type ListedNames = ReadonlyMap<ListedName, Found | null>;

const SYSTEM_FOLDER = /^(?:\/usr(?:\/local)?)?\/s?bin\/(?=[^/\s]+(?:\s|$))/;

/** `/usr/bin/tar`, `/bin/tar` and `tar` are one program. */
export function withoutSystemFolder(command: string): string {
  return command.replace(SYSTEM_FOLDER, '');
}

/** Null for what no node can be asked: an id, which needs no account, or a command that may be anywhere. */
export function questionFor({ kind, text }: Pick<PolicyEntry, 'kind' | 'text'>): ListedName | null {
  if (kind === 'user' || kind === 'group') return /^(?:0|[1-9]\d*)$/.test(text) ? null : `${kind}:${text}`;
  const program = withoutSystemFolder(text);
  return kind === 'command' && /^[\w.+-]+$/.test(program) ? `program:${program}` : null;
}

/** What there is to ask about a policy. Some questions follow from the answers to others. */
export function questionsAbout({ entries }: Policy, answers: ListedNames): Set<ListedName> {
  const questions = new Set<ListedName>();
  for (const entry of entries) {
    const question = questionFor(entry);
    if (question === null) continue;
    questions.add(question);
    if (answers.get(question) !== null) continue;
    for (const text of entry.parts ?? []) {
      questions.add(questionFor({ ...entry, text }) ?? question);
      if (entry.key === 'schedulerUsers') questions.add(`user:${text.toLowerCase()}`);
    }
    if (entry.key === 'schedulerUsers') questions.add(`user:${entry.text.toLowerCase()}`);
    if (entry.kind === 'user') questions.add(`group:${entry.text.replace(/^[@%+]/, '')}`);
  }
  return questions;
}
