import {
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  parseDocument,
  Parser,
  visit,
  type Document,
  type YAMLError,
} from 'yaml';
import { InputError, messageOf } from '../../../shared/errors';
import { formatCount } from '../../../shared/format';

const MAX_NESTING = 16;
const MAX_ALIAS_USES = 100;
const MAX_KEYS_IN_MAP = 20_000;

const ADVICE: Partial<Record<YAMLError['code'], string>> = {
  MULTIPLE_DOCS: 'the file is one YAML document; remove this "---"',
  TAG_RESOLVE_FAILED: 'YAML takes a leading "!" for a tag; put the value in quotes',
  TAB_AS_INDENT: 'YAML is indented with spaces, not tabs',
};

/** A policy file as YAML, which can name the line of any value. */
export class PolicyDocument {
  readonly text: string;
  readonly yaml: Document.Parsed;
  private readonly lines = new LineCounter();

  constructor(
    original: string,
    readonly file: string,
  ) {
    // Unchanged, a file with bare CRs would be one long comment, and a pasted no-break space would join a key.
    this.text = original.replaceAll(/\r\n?/g, '\n').replaceAll('\u00A0', ' ');
    this.checkNesting();
    // The library's own check for repeated keys takes quadratic time.
    this.yaml = parseDocument(this.text, {
      lineCounter: this.lines,
      prettyErrors: false,
      merge: true,
      uniqueKeys: false,
    });
    const [fault] = [...this.yaml.errors, ...this.yaml.warnings];
    if (fault) throw this.faultAt(fault.pos[0], this.describe(fault));
    this.checkNodes();
  }

  toValue(): unknown {
    try {
      return this.yaml.toJS({ maxAliasCount: MAX_ALIAS_USES });
    } catch (error) {
      const cause = messageOf(error).startsWith('Excessive alias')
        ? `aliases are used more than the limit of ${MAX_ALIAS_USES} times`
        : messageOf(error);
      throw InputError.inFile(this.file, null, cause);
    }
  }

  /** Where the value at a path is, or the nearest one around it. */
  locate(path: readonly PropertyKey[]): { line: number; isPresent: boolean } {
    const { offset, isPresent } = this.find(path);
    return { line: this.lines.linePos(offset).line, isPresent };
  }

  /** Makes a look-up of the lines of some words, in their order, in the value at a path. It may run over several. */
  linesIn(path: readonly PropertyKey[]): (text: string) => number {
    const { node, offset } = this.find(path);
    const [start = offset, end = offset] = (isScalar(node) && node.range) || [];
    const source = this.text.slice(start, end);
    let [at, next] = [0, 0];
    return (text) => {
      // Words that are not there as they read, for an escape or a line break, end the search.
      const found = source.indexOf(text.split(/\s/, 1)[0] ?? text, next);
      [at, next] = found === -1 ? [at, source.length] : [found, found + text.length];
      return this.lines.linePos(start + at).line;
    };
  }

  /** How the value at a path was typed. YAML joins its lines with spaces. */
  sourceOf(path: readonly PropertyKey[]): { lines: string[]; isQuoted: boolean } {
    const { node } = this.find(path);
    if (!isScalar(node) || node.type !== 'PLAIN' || !node.range) return { lines: [], isQuoted: true };
    const lines = this.text.slice(node.range[0], node.range[1]).split('\n');
    return { lines: lines.map((line) => line.trim()).filter((line) => line !== ''), isQuoted: false };
  }

  private find(path: readonly PropertyKey[]): { node: unknown; offset: number; isPresent: boolean } {
    let node: unknown = this.yaml.contents;
    let offset = this.yaml.contents?.range[0] ?? 0;
    let isPresent = true;
    for (const step of path) {
      // One item may stand for a list of it.
      if (typeof step === 'number' && !isSeq(node)) continue;
      const pair = isMap(node)
        ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
        : undefined;
      const marker: unknown = pair ? pair.key : isSeq(node) ? node.items[Number(step)] : undefined;
      isPresent = isNode(marker);
      if (!isNode(marker)) break;
      offset = marker.range?.[0] ?? offset;
      node = pair ? pair.value : marker;
    }
    return { node, offset, isPresent };
  }

  private faultAt(offset: number, cause: string): InputError {
    return InputError.inFile(this.file, this.text.slice(0, offset).split('\n').length, cause);
  }

  private describe({ code, message, pos: [offset] }: YAMLError): string {
    if (this.text.startsWith('```', offset)) return 'remove the ``` lines that were copied with the text';
    const atRange = /\w\[/.test(this.text.slice(Math.max(0, offset - 1), offset + 2));
    return (
      ADVICE[code] ?? (atRange ? 'inside { } or [ ], a host list needs quotes, as in "n[01-16]"' : message)
    );
  }

  /** Before anything recurses into it. */
  private checkNesting(): void {
    const parser = new Parser();
    for (const lexeme of new Lexer().lex(this.text)) {
      Array.from(parser.next(lexeme));
      if (parser.stack.length > MAX_NESTING) {
        throw this.faultAt(parser.offset, `nested deeper than the limit of ${MAX_NESTING} levels`);
      }
    }
  }

  private checkNodes(): void {
    const anchors = new Set<string>();
    let aliases = 0;
    visit(this.yaml, (_, node, parents) => {
      if (!isNode(node)) return;
      const fault = (cause: string, at = node): InputError => this.faultAt(at.range?.[0] ?? 0, cause);
      if (!isScalar(node) && !isMap(node) && !isSeq(node)) {
        if (++aliases > MAX_ALIAS_USES) throw fault(`more than the limit of ${MAX_ALIAS_USES} aliases`);
        if (!anchors.has(node.source))
          throw fault(`*${node.source} names no anchor; text that starts with * needs quotes`);
        if (parents.some((parent) => isNode(parent) && 'anchor' in parent && parent.anchor === node.source)) {
          throw fault(`*${node.source} is inside the value that it names`);
        }
        return;
      }
      if (node.anchor !== undefined) anchors.add(node.anchor);
      // A name such as 0123456 is not the number 123456.
      if (isScalar(node) && /^0\d+$/.test(node.source ?? '')) node.value = node.source;
      if (!isMap(node)) return;
      if (node.items.length > MAX_KEYS_IN_MAP)
        throw fault(`more than the limit of ${formatCount(MAX_KEYS_IN_MAP)} keys`);
      const keys = new Set<string>();
      for (const { key } of node.items) {
        if (!isScalar(key)) throw fault('expected a plain key before the colon');
        const name = String(key.value);
        if (keys.has(name)) throw fault(`the key "${name}" is given twice`, key);
        keys.add(name);
      }
    });
  }
}
