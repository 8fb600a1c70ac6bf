import { isSeq, Lexer, type Node, type YAMLSeq } from 'yaml';
import type { PolicyDocument } from './policy-document';
import { endOf, inline, type Splice } from './yaml-splice';

/** Takes an item out of a list, replaces it, or swaps it with the next. */
export type ItemChange = { path: readonly string[]; index: number } & (
  | { mode: 'remove' | 'swap' }
  | { mode: 'replace'; value: unknown }
);

interface Span {
  start: number;
  end: number;
}

const lineStartOf = (source: string, at: number): number =>
  at === 0 ? 0 : source.lastIndexOf('\n', at - 1) + 1;

function spanOf(source: string, node: unknown): Span {
  const [start = 0] = (node as Node).range ?? [];
  return { start, end: start + source.slice(start, endOf(node)).trimEnd().length };
}

/** The whole lines of an item of a block list, from that of its dash. */
function linesOf(source: string, { start, end }: Span): Span {
  const dash = [...source.slice(0, start).matchAll(/^ *-(?=\s)/gm)].at(-1)?.index ?? start;
  const lineEnd = source.indexOf('\n', end);
  return { start: dash, end: lineEnd === -1 ? source.length : lineEnd };
}

/** The comment lines right above an item are about it, and move with it. */
function withComments(source: string, { start, end }: Span): Span {
  let first = start;
  while (first > 0 && /^ *#/.test(source.slice(lineStartOf(source, first - 1), first)))
    first = lineStartOf(source, first - 1);
  return { start: first, end };
}

function swap(source: string, first: Span, second: Span): Splice {
  const text =
    source.slice(second.start, second.end) +
    source.slice(first.end, second.start) +
    source.slice(first.start, first.end);
  return { start: first.start, end: second.end, text };
}

function removal(source: string, list: YAMLSeq, index: number): Splice {
  const [own, before, after] = [index, index - 1, index + 1].map((at) =>
    list.items[at] ? spanOf(source, list.items[at]) : null,
  ) as [Span, Span | null, Span | null];
  if (list.flow) {
    if (before ?? after)
      return { start: after ? own.start : (before?.end ?? 0), end: after?.start ?? own.end, text: '' };
    return { ...spanOf(source, list), text: '[]' };
  }
  const lines = linesOf(source, own);
  // A key with nothing under it is not an empty list.
  if (!before && !after) return { ...lines, text: `${/^ */.exec(source.slice(lines.start))?.[0]}  []` };
  return { start: lines.start, end: Math.min(source.length, lines.end + 1), text: '' };
}

export function itemSpliceFor({ text: source, yaml }: PolicyDocument, change: ItemChange): Splice | null {
  const list: unknown = yaml.getIn(change.path, true);
  if (list === undefined) return null;
  // One item may stand for a list of it.
  const spans = (isSeq(list) ? list.items : [list])
    .slice(change.index, change.index + 2)
    .map((item) => spanOf(source, item));
  const [own, next] = spans;
  if (!own) return null;
  if (change.mode === 'replace') return { ...own, text: inline(change.value) };
  if (!isSeq(list)) return { ...own, text: '[]' };
  if (change.mode === 'remove') return removal(source, list, change.index);
  if (!next) return null;
  const movable = (span: Span): Span => (list.flow ? span : withComments(source, linesOf(source, span)));
  return swap(source, movable(own), movable(next));
}

function commentsIn(text: string): string[] {
  return [...new Lexer().lex(text)].filter((lexeme) => lexeme.startsWith('#'));
}

/** The text with the splice made. The comments that it would take out go on lines of their own above it. */
export function keepingComments(source: string, { start, end, text }: Splice): string {
  const result = source.slice(0, start) + text + source.slice(end);
  const kept = commentsIn(result);
  const lost = commentsIn(source).filter((comment) => {
    const index = kept.indexOf(comment);
    return index === -1 || kept.splice(index, 1).length === 0;
  });
  const lineStart = lineStartOf(source, start);
  const indent = /^ */.exec(source.slice(lineStart))?.[0];
  return (
    result.slice(0, lineStart) +
    lost.map((comment) => `${indent}${comment}\n`).join('') +
    result.slice(lineStart)
  );
}
