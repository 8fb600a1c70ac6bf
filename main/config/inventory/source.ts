import { realpath, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../../../shared/errors';
import { formatBytes } from '../../../shared/format';
import {
  checkLimit,
  MAX_IMPORT_DEPTH,
  MAX_INVENTORY_BYTES,
  MAX_LINE_LENGTH,
  MAX_LINES,
} from '../../../shared/hosts/limits';
import { readTextFile } from '../../base/files/read-text-file';
import { at, errorAt, type Place } from './place';

export interface Line extends Place {
  /** Trimmed, and without its comment. */
  text: string;
  raw: string;
}

export interface Source {
  file: string;
  text: string;
  /** The lines that hold more than a comment. */
  lines: Line[];
}

export function linesOf(text: string, file: string | null): Line[] {
  const all = text.split(/\r\n?|\n/, MAX_LINES + 1);
  at({ file, line: null }, () => checkLimit(all.length, MAX_LINES, 'lines'));
  const lines: Line[] = [];
  for (const [index, raw] of all.entries()) {
    const line = { file, line: index + 1, text: raw.replace(/#.*/s, '').trim(), raw };
    // JSON may come whole on one line, and has limits of its own.
    if (raw.length > MAX_LINE_LENGTH && !raw.startsWith('{'))
      at(line, () => checkLimit(raw.length, MAX_LINE_LENGTH, 'characters on a line'));
    if (line.text !== '' && !line.text.startsWith(';')) lines.push(line);
  }
  return lines;
}

export function eachLine(lines: readonly Line[], read: (line: Line) => void): void {
  for (const line of lines) at(line, () => read(line));
}

export function fieldsOf(line: Line, most?: number): string[] {
  return line.text.split(/\s+/, most);
}

/** The files of one inventory, which share one limit on size. */
export class Sources {
  readonly files = new Set<string>();
  #size = 0;

  async read(file: string): Promise<Source> {
    this.files.add(file);
    const text = await readTextFile(file, MAX_INVENTORY_BYTES);
    if ((this.#size += text.length) > MAX_INVENTORY_BYTES)
      throw errorAt({ file, line: null }, `takes the inventory past ${formatBytes(MAX_INVENTORY_BYTES)}`);
    if (/^#! ?\//.test(text) && ((await stat(file)).mode & 0o111) !== 0)
      throw errorAt(
        { file, line: 1 },
        'this is a script, and none is run; open its output, or that of ansible-inventory --list',
      );
    return { file, text, lines: linesOf(text, file) };
  }

  /** The source's lines, with each one that names a file replaced by that file's. A file is read once. */
  async withImports(root: Source, importOf: (line: Line) => string | undefined): Promise<Line[]> {
    const lines: Line[] = [];
    const seen = new Set<string>();
    const identify = (file: string): Promise<string> => realpath(file).catch(() => file);
    const walk = async (source: Source, chain: string[]): Promise<void> => {
      for (const line of source.lines) {
        const named = importOf(line);
        if (named === undefined) {
          lines.push(line);
          continue;
        }
        const file = resolve(dirname(source.file), named);
        const identity = await identify(file);
        if (chain.includes(identity)) throw errorAt(line, `importing ${named} makes a cycle`);
        if (seen.has(identity)) continue;
        seen.add(identity);
        at(line, () => checkLimit(chain.length, MAX_IMPORT_DEPTH, 'nested imports'));
        const imported = await this.read(file).catch((error: unknown) => {
          throw errorAt(line, `cannot import ${messageOf(error)}`);
        });
        await walk(imported, [...chain, identity]);
      }
    };
    await walk(root, [await identify(root.file)]);
    return lines;
  }
}
