import { isMap, isNode, isScalar, isSeq, stringify, type Node, type YAMLMap, type YAMLSeq } from 'yaml';
import type { PolicyDocument } from './policy-document';

/** Sets a key, or adds an item to the list that it holds. */
export interface Change {
  path: readonly string[];
  mode: 'set' | 'append';
  value: unknown;
}

export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** On one line, and quoted so that it is safe inside brackets too. */
export function inline(value: unknown): string {
  const options = {
    collectionStyle: 'flow',
    lineWidth: 0,
    blockQuote: false,
    doubleQuotedAsJSON: true,
  } as const;
  const multiline = /\\n/.test(JSON.stringify(value));
  return multiline ? JSON.stringify(value) : stringify([value], options).trim().slice(2, -2);
}

function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

/** Where a value's own text ends, before the comments and blank lines that follow it. */
export function endOf(node: unknown): number {
  if ((isMap(node) || isSeq(node)) && !node.flow) return endOf(node.items.at(-1));
  if (isNode(node)) return node.range?.[1] ?? 0;
  const { key, value } = node as { key: unknown; value: unknown };
  return endOf(value ?? key);
}

function addTo(
  source: string,
  collection: YAMLMap | YAMLSeq,
  flow: string,
  block: readonly string[],
): Splice {
  const [start = 0] = collection.range ?? [];
  const last = collection.items.at(-1);
  if (collection.flow) return last ? insertion(endOf(last), `, ${flow}`) : insertion(start + 1, flow);
  const indent = ' '.repeat(start - source.lastIndexOf('\n', start - 1) - 1);
  return addLines(
    source,
    endOf(collection),
    block.map((line) => indent + line),
  );
}

function addLines(source: string, after: number, lines: readonly string[]): Splice {
  const lineEnd = source.indexOf('\n', Math.max(0, after - 1));
  const text = lines.map((line) => `${line}\n`).join('');
  return lineEnd === -1
    ? insertion(source.length, (source === '' ? '' : '\n') + text)
    : insertion(lineEnd + 1, text);
}

function nested({ path, mode, value }: Change): unknown {
  return path.reduceRight((inner, key) => ({ [key]: inner }), mode === 'append' ? [value] : value);
}

function blockLines({ path, mode, value }: Change): string[] {
  const keys = path.map((key, depth) => `${'  '.repeat(depth)}${key}:`);
  return mode === 'append'
    ? [...keys, `${'  '.repeat(path.length)}- ${inline(value)}`]
    : [...keys.slice(0, -1), `${keys.at(-1)} ${inline(value)}`];
}

function replace(source: string, node: Node, text: string): Splice {
  const [start = 0] = node.range ?? [];
  const end = Math.max(start, endOf(node));
  const afterColon = source.lastIndexOf(':', start) + 1;
  if (start === end) return insertion(afterColon, ` ${text}`);
  // A list's dashes may stand level with its key, where no other value may.
  if (isSeq(node) && !node.flow) return { start, end, text: `  ${text}` };
  return { start, end, text: source[end - 1] === '\n' ? `${text}\n` : text };
}

/**
 * The least change to the text that makes a change to the document. Printing the document again would keep
 * the comments, but not the admin's alignment, quotes and line breaks. Null where the path meets an alias.
 */
export function spliceFor({ text: source, yaml }: PolicyDocument, change: Change): Splice | null {
  let node: unknown = yaml.contents;
  if (!isMap(node)) return addLines(source, source.length, blockLines(change));
  for (const [depth, key] of change.path.entries()) {
    const rest = { ...change, path: change.path.slice(depth) };
    if (isScalar(node) && node.value === null) return replace(source, node, inline(nested(rest)));
    if (!isMap(node)) return null;
    if (!node.has(key))
      return addTo(source, node, inline(nested(rest)).replace(/^\{ ?| ?\}$/g, ''), blockLines(rest));
    node = node.get(key, true);
  }

  if (!isNode(node)) return null;
  const { mode, value } = change;
  if (mode === 'set') return replace(source, node, inline(value));
  if (isSeq(node)) return addTo(source, node, inline(value), [`- ${inline(value)}`]);
  const existing: unknown = node.toJS(yaml);
  return replace(source, node, inline(existing === null ? [value] : [existing, value]));
}
