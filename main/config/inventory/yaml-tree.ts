import {
  Composer,
  type CST,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type ParsedNode,
  Parser,
} from 'yaml';
import { checkLimit, MAX_NESTING, MAX_VALUES, MAX_YAML_TOKENS } from '../../../shared/hosts/limits';
import { at, errorAt, type Place } from './place';
import type { Source } from './source';
import { mapOf, type Tree } from './tree';

type PlaceOf = (offset: number) => Place;

/** Feeds the parser by hand, to stop at a limit before the whole text is in memory as tokens. */
function* tokensOf(text: string, lines: LineCounter, placeOf: PlaceOf): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (++count <= MAX_YAML_TOKENS && parser.stack.length <= MAX_NESTING) continue;
    at(placeOf(parser.offset), () => {
      checkLimit(count, MAX_YAML_TOKENS, 'YAML tokens; give the output of ansible-inventory --list instead');
      checkLimit(parser.stack.length, MAX_NESTING, 'levels of nesting');
    });
  }
  yield* parser.end();
}

/** Folds `<<: *anchor` into its map, under the keys that the map has itself. */
function merged(map: Map<string, Tree>): Map<string, Tree> {
  const merge = map.get('<<');
  if (!merge) return map;
  map.delete('<<');
  const bases = Array.isArray(merge.value) ? merge.value.toReversed() : [merge];
  return new Map([...bases.flatMap((base) => [...mapOf(base, 'a merge')]), ...map]);
}

function treeOf(root: ParsedNode | null, placeOf: PlaceOf): Tree {
  const anchors = new Map<string, { tree: Tree; size: number }>();
  let values = 0;

  const valueOf = (node: ParsedNode): Tree['value'] => {
    if (isSeq<ParsedNode>(node)) return node.items.map((item) => convert(item, item.range[0]));
    if (isScalar(node)) return node.value === null ? null : node.source;
    const map = new Map<string, Tree>();
    for (const { key, value } of isMap<ParsedNode, ParsedNode | null>(node) ? node.items : []) {
      if (!isScalar(key)) throw errorAt(placeOf(node.range[0]), 'a key must be plain text; put it in quotes');
      map.set(key.source, convert(value, key.range[0]));
    }
    return merged(map);
  };

  const convert = (node: ParsedNode | null, offset: number): Tree => {
    const place = placeOf(offset);
    const before = values++;
    if (node === null) return { ...place, value: null };
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor) throw errorAt(place, `*${node.source} names no anchor that ends before it`);
      at(place, () => checkLimit((values += anchor.size), MAX_VALUES, 'values once aliases are expanded'));
      return anchor.tree;
    }
    const tree = { ...place, value: valueOf(node) };
    if (node.anchor) anchors.set(node.anchor, { tree, size: values - before });
    return tree;
  };

  return convert(root, 0);
}

export function parseYamlTree({ file, text: saved }: Source): Tree {
  const text = saved.replace(/\r\n?/g, '\n');
  const lines = new LineCounter();
  const placeOf: PlaceOf = (offset) => ({ file, line: lines.linePos(offset).line });
  const tokens = tokensOf(text, lines, placeOf);
  // A repeated key replaces the earlier one, as in Ansible.
  const [document, second] = new Composer({ uniqueKeys: false }).compose(tokens, true);
  const [error] = document?.errors ?? [];
  if (error) {
    // A wrong indent is reported at the white space before it, which begins a line earlier.
    const offset = text.length - text.slice(error.pos[0]).trimStart().length;
    throw errorAt(placeOf(Math.min(offset, text.length - 1)), `not valid YAML: ${error.message}`);
  }
  if (second) throw errorAt(placeOf(second.range[0]), 'a second YAML document starts here; keep to one');
  return treeOf(document?.contents ?? null, placeOf);
}
