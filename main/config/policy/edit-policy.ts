import { isDeepStrictEqual } from 'node:util';
import type { PolicyEdit, PolicyItem, PolicyList } from '../../../shared/contract/policy';
import { InputError } from '../../../shared/errors';
import { printable } from '../../../shared/format';
import { expandHostList, foldHostList } from '../../../shared/hosts/hostlist';
import { isDuccProperties } from './ducc-properties';
import { type ItemChange, itemSpliceFor, keepingComments } from './list-splice';
import { PolicyDocument } from './policy-document';
import { starterChanges, starterText } from './starters/starters';
import { namesIn } from './values';
import { spliceFor, type Change } from './yaml-splice';

interface EditedPolicy {
  text: string;
  added: string[];
  removed: string[];
}

const foldLists = (lists: readonly string[]): string => foldHostList(expandHostList(lists.join(',')));

/** The items of one of the document's lists, as they are written. */
export function itemsOf(root: unknown, list: PolicyList): unknown[] {
  const value = list.split('.').reduce((map, key) => (map as Record<string, unknown> | null)?.[key], root);
  return [value ?? []].flat();
}

function placeOf({ list, index, was }: PolicyItem, root: unknown): Pick<ItemChange, 'path' | 'index'> {
  if (JSON.stringify(itemsOf(root, list)[index]) === was) return { path: list.split('.'), index };
  throw new InputError(`${list} has changed since it was listed; look again, and repeat the edit`);
}

function changeOf(edit: Exclude<PolicyEdit, { kind: 'starter' }>, root: unknown): Change | ItemChange {
  switch (edit.kind) {
    case 'exempt-user':
      return { path: ['exempt', 'users'], mode: 'append', value: edit.user };
    case 'exempt-group':
      return { path: ['exempt', 'groups'], mode: 'append', value: edit.group };
    case 'exempt-command': {
      const { command, children } = edit;
      const value = children === undefined ? command : { command, children };
      return { path: ['exempt', 'commands'], mode: 'append', value };
    }
    case 'exempt-where':
      return { path: ['exempt', 'where'], mode: 'append', value: edit.where };
    case 'reserve': {
      const until =
        edit.until === null ? {} : { until: new Date(edit.until).toISOString().replace(/\.\d+/, '') };
      return {
        path: ['reservations'],
        mode: 'append',
        value: { user: edit.user, ...(edit.hosts && { hosts: foldLists(edit.hosts) }), ...until },
      };
    }
    case 'login-nodes':
      return {
        path: edit.login ? ['loginNodes', 'hosts'] : ['computeNodes'],
        mode: 'append',
        value: foldLists(edit.hosts),
      };
    case 'scheduler':
      return { path: ['scheduler'], mode: 'set', value: edit.scheduler };
    case 'containers':
      return { path: ['containers'], mode: 'set', value: edit.verdict };
    case 'mode':
      return { path: ['enforcement', 'mode'], mode: 'set', value: edit.mode };
    case 'rule':
      return edit.item
        ? { ...placeOf(edit.item, root), mode: 'replace', value: edit.rule }
        : { path: ['enforcement', 'rules'], mode: 'append', value: edit.rule };
    case 'move': {
      const { path, index } = placeOf(edit.item, root);
      if (itemsOf(root, edit.item.list)[index + edit.by] === undefined)
        throw new InputError('It cannot move any further');
      return { path, index: Math.min(index, index + edit.by), mode: 'swap' };
    }
    case 'remove': {
      const place = placeOf(edit.item, root);
      const names = edit.name === undefined ? [] : namesIn(String(JSON.parse(edit.item.was)));
      const rest = names.filter((name) => name !== edit.name);
      return rest.length > 0
        ? { ...place, mode: 'replace', value: rest.join(', ') }
        : { ...place, mode: 'remove' };
    }
  }
}

/** The document's value with the change made. */
function changed(value: unknown, change: Change | ItemChange): unknown {
  const [key, ...path] = change.path;
  if (key !== undefined) {
    const map = (value ?? {}) as Record<string, unknown>;
    return { ...map, [key]: changed(map[key], { ...change, path }) };
  }
  if (change.mode === 'set') return change.value;
  const items: unknown[] = [value ?? []].flat();
  if (change.mode === 'replace')
    return Array.isArray(value) ? items.with(change.index, change.value) : change.value;
  if ('index' in change) {
    const { index, mode } = change;
    return mode === 'remove'
      ? items.toSpliced(index, 1)
      : items.toSpliced(index, 2, items[index + 1], items[index]);
  }
  return items.some((item) => isDeepStrictEqual(item, change.value)) ? value : [...items, change.value];
}

function holds(text: string, file: string, expected: unknown): boolean {
  try {
    return isDeepStrictEqual(new PolicyDocument(text, file).toValue(), expected);
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

function difference(before: string, after: string): Omit<EditedPolicy, 'text'> {
  const [removed, added] = [linesOf(before), linesOf(after)];
  const same = (side: 1 | -1): number => {
    const at = (count: number): number => (side === 1 ? count : -1 - count);
    let count = 0;
    while (count < Math.min(removed.length, added.length) && removed.at(at(count)) === added.at(at(count)))
      count++;
    return count;
  };
  const head = same(1);
  for (const lines of [removed, added]) lines.splice(0, head);
  const tail = same(-1);
  for (const lines of [removed, added]) lines.length -= tail;
  return { added, removed };
}

function withChange(document: PolicyDocument, change: Change | ItemChange, note: string): string {
  const { text: source, file } = document;
  const before = document.toValue();
  const expected = changed(before, change);
  if (isDeepStrictEqual(before, expected)) return source;

  const splice = 'index' in change ? itemSpliceFor(document, change) : spliceFor(document, change);
  let text = splice ? keepingComments(source, splice) : source;
  if (splice && !('index' in change) && note.trim() !== '') {
    // The last of the new lines holds the value, and those before it the keys that lead there.
    const lastLine = splice.text.trimEnd().lastIndexOf('\n') + 1;
    const lineStart = text.slice(0, splice.start + lastLine).lastIndexOf('\n') + 1;
    const indent = /^ */.exec(text.slice(lineStart))?.[0];
    text = `${text.slice(0, lineStart)}${indent}# ${printable(note.trim())}\n${text.slice(lineStart)}`;
  }
  // Anchors and unusual layouts could make the same text mean something else.
  if (!holds(text, file, expected)) {
    const cause = `${change.path.join('.')} is written in a way that cannot be edited safely; edit it by hand`;
    throw InputError.inFile(file, document.locate(change.path).line, cause);
  }
  return text;
}

function withStarter(document: PolicyDocument, { starter, hosts }: PolicyEdit & { kind: 'starter' }): string {
  if (starter === 'login' && hosts === undefined) throw new InputError('Say which nodes are the login nodes');
  const text = starterText(starter, hosts && foldLists([hosts]));
  if (document.text.trim() === '') return text;
  return starterChanges(text, document.toValue()).reduce(
    (edited, { change, note }) => withChange(new PolicyDocument(edited, document.file), change, note),
    document.text,
  );
}

/** The file's text with an edit made and all else as it was. `note` becomes a comment above the edit. */
export function editPolicy(original: string, file: string, edit: PolicyEdit, note = ''): EditedPolicy {
  if (isDuccProperties(original, file)) {
    const advice = 'to add to it, use a YAML policy that names it with "ducc: FILE"';
    throw InputError.inFile(file, null, `is DUCC's own file, which Rackwarden does not edit; ${advice}`);
  }
  const document = new PolicyDocument(original, file);
  const text =
    edit.kind === 'starter'
      ? withStarter(document, edit)
      : withChange(document, changeOf(edit, document.toValue()), note);
  if (text === document.text) return { text: original, added: [], removed: [] };
  return {
    text: original.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text,
    ...difference(document.text, text),
  };
}
