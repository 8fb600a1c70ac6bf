import { expandPattern } from '../../../shared/hosts/host-pattern';
import { expandHostList } from '../../../shared/hosts/hostlist';
import { quoted } from '../../../shared/hosts/limits';
import type { PolicyDocument } from './policy-document';
import { parseQuery } from './query/parse-query';
import { commandsIn, namesIn } from './values';

/** Every list of names in a policy, and what its entries name. */
const LISTS = {
  'exempt.users': 'user',
  'exempt.groups': 'group',
  'exempt.commands': 'command',
  'reservations.user': 'user',
  'reservations.hosts': 'host',
  schedulerUsers: 'user',
  serviceUsers: 'user',
  'loginNodes.hosts': 'host',
  'loginNodes.overrides.hosts': 'host',
  'loginNodes.overrides.users': 'user',
  'loginNodes.overrides.groups': 'group',
  computeNodes: 'host',
  'enforcement.maintenance': 'host',
  'enforcement.rules.hosts': 'host',
  'enforcement.rules.users': 'user',
} as const;
/** Their terms may name users and hosts. */
const QUERIES = ['exempt.where', 'enforcement.rules.where'] as const;
export type ListKey = keyof typeof LISTS | (typeof QUERIES)[number];

/** One name of a list, or one term of a host list, and where it was written. */
export interface PolicyEntry {
  key: ListKey;
  kind: (typeof LISTS)[keyof typeof LISTS];
  text: string;
  file: string;
  line: number;
  /** Which reservation or rule it belongs to, counted from 0. */
  item: number;
  /** The hosts of a term that are in the finished list. For a term after `!`, those that it failed to take out. */
  hosts?: readonly string[];
  excludes?: true;
  /** In a query, after `!`. */
  negated?: true;
  /** The words or lines of an entry that may be several entries run together. */
  parts?: readonly string[];
}

interface Written {
  key: ListKey;
  item: number;
  path: PropertyKey[];
  text: string;
}

function isListKey(key: string): key is ListKey {
  return Object.hasOwn(LISTS, key) || isQueryKey(key);
}

function isQueryKey(key: string): key is (typeof QUERIES)[number] {
  return QUERIES.some((query) => query === key);
}

type Named = Pick<PolicyEntry, 'kind' | 'text' | 'hosts' | 'negated'>;

/** The users and hosts that a query spells out. */
function namedIn(query: string): Named[] {
  return parseQuery(query).flatMap(({ field: kind, value, names, negated }): Named[] => {
    if (kind !== 'user' && kind !== 'host') return [];
    const common = { kind, ...(negated && { negated }) } as const;
    if (kind === 'host' && value.includes('[')) return [{ ...common, text: value, hosts: names }];
    return names
      .filter((name) => !name.includes('*'))
      .map((text) => ({ ...common, text, ...(kind === 'host' && { hosts: [text] }) }));
  });
}

function* writtenIn(value: unknown, path: PropertyKey[]): Generator<Written> {
  if (typeof value === 'object' && value !== null) {
    for (const [step, inner] of Array.isArray(value) ? value.entries() : Object.entries(value))
      yield* writtenIn(inner, [...path, step]);
    return;
  }
  const steps = path.filter((step) => typeof step === 'string');
  const key = steps.join('.').replace(/(?<=commands)\.command$/, '');
  if (!isListKey(key) || (typeof value !== 'string' && typeof value !== 'number')) return;
  const item = path.slice(0, isQueryKey(key) ? undefined : -1).find((step) => typeof step === 'number') ?? 0;
  yield { key, item, path, text: String(value).trim() };
}

const PROGRAM_WORD = /^(?:\/[\w./+-]+|[a-z][\w+-]*)$/i;
const SYSTEM_PATH = /^(?:\/usr(?:\/local)?)?\/s?bin\/[^/]+$/;

/** Quotes say that it is one command line, unless no command line would read so. */
function commandParts(text: string, source: { lines: string[]; isQuoted: boolean }): string[] {
  if (source.lines.length > 1 && !source.isQuoted && !text.includes('\n'))
    return source.lines
      .map((line) => line.replace(/^-(?=[\w/]{2})|[,;]$/g, ''))
      .filter((line) => !line.startsWith('-'));
  const words = text.split(/[\s,;]+/).filter((word) => word !== '-');
  if (words.length < 2 || !words.every((word) => PROGRAM_WORD.test(word))) return [];
  const isList = !/\s/.test(text) || words.every((word) => SYSTEM_PATH.test(word));
  return isList || (!source.isQuoted && !text.includes('/')) ? words : [];
}

/** The terms of one host list, which may be spread over the items of a YAML list. */
function hostEntries(items: Written[], at: (written: Written, text: string) => PolicyEntry): PolicyEntry[] {
  const terms: PolicyEntry[] = [];
  const texts = items.map(({ text }) => text.replaceAll(';', ','));
  const listed = new Set(expandHostList(texts.join(',')));
  const included = new Set<string>();
  for (const [index, written] of items.entries()) {
    for (const [, operator, term = ''] of (texts[index] ?? '').matchAll(
      /([!&^]?)\s*((?:\[[^[\]]*\]|[^\s,!&^])+)/g,
    )) {
      const names = expandPattern(term);
      const hosts = names.filter((name) => (operator === '!' ? !included.has(name) : listed.has(name)));
      if (operator !== '!') for (const name of names) included.add(name);
      if (hosts.length === 0 || term === '-') continue;
      const excludes = operator === '!' && hosts.length === names.length;
      if (excludes) terms.push({ ...at(written, term), hosts, excludes });
      else if (operator !== '!') terms.push({ ...at(written, term), hosts });
    }
  }
  // Operators may have left nothing, as in "n01&n02".
  const [first] = items;
  return first && listed.size === 0 ? [{ ...at(first, first.text), hosts: [] }] : terms;
}

/** The entries of a document that the schema has accepted, in the order written. */
export function entriesOf(document: PolicyDocument, value: unknown): PolicyEntry[] {
  const lines = new Map<Written, (text: string) => number>();
  const at = (written: Written, text: string): PolicyEntry => {
    const { key, item, path } = written;
    const lineOf = lines.get(written) ?? document.linesIn(path);
    lines.set(written, lineOf);
    return {
      key,
      kind: isQueryKey(key) ? 'user' : LISTS[key],
      text,
      file: document.file,
      line: lineOf(text),
      item,
    };
  };
  const entries: PolicyEntry[] = [];
  const hostLists = new Map<string, Written[]>();
  for (const written of writtenIn(value, [])) {
    const { key, item, path, text } = written;
    if (isQueryKey(key)) {
      for (const named of namedIn(text)) entries.push({ ...at(written, named.text), ...named });
    } else if (LISTS[key] === 'host') {
      const list = hostLists.get(`${key} ${item}`) ?? [];
      hostLists.set(`${key} ${item}`, list);
      list.push(written);
    } else if (LISTS[key] === 'command') {
      const { exact, pattern } = commandsIn(text);
      const source = document.sourceOf(path);
      for (const command of pattern === null ? exact : [text])
        entries.push({
          ...at(written, command),
          parts: commandParts(command, exact.length > 1 ? { lines: [], isQuoted: true } : source),
        });
    } else {
      for (const name of namesIn(text)) {
        const words = name.split(/\s+/).filter((word) => word !== '-');
        entries.push({ ...at(written, name), ...(/\s/.test(name) ? { parts: words } : {}) });
      }
    }
  }
  return entries
    .concat([...hostLists.values()].flatMap((items) => hostEntries(items, at)))
    .sort((a, b) => a.line - b.line);
}

/** One sentence, for a verdict or a refusal. */
export function mayBeMeantFor({ text, key, file, line }: PolicyEntry, meant: string): string {
  return `${quoted(text)} in the policy's ${key} looks meant for ${meant} (${file}:${line})`;
}
