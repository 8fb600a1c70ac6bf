import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { readTextFile } from '../../../base/files/read-text-file';
import { expandPath, localAccount } from './tokens';

const MAX_CONFIG_BYTES = 16 * 1024 * 1024;
const MAX_INCLUDE_DEPTH = 16;
const SYSTEM_CONFIG = '/etc/ssh/ssh_config';

export interface Directive {
  /** In lower case. */
  keyword: string;
  value: string;
}

/** The lines under one `Host` or `Match` line, which is also under those around the `Include`s that led to it. */
export interface Block {
  conditions: Directive[];
  directives: Directive[];
}

export function wordsOf(value: string): string[] {
  const words = value.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  const comment = words.findIndex((word) => word.startsWith('#'));
  return words.slice(0, comment === -1 ? undefined : comment).map((word) => word.replaceAll(/["']/g, ''));
}

export function parseDirectives(text: string): Directive[] {
  return text.split('\n').flatMap((line) => {
    const [, keyword, value] = /^"?(\w+)"?[\s=]+(.+)$/s.exec(line.trim()) ?? [];
    return keyword && value ? [{ keyword: keyword.toLowerCase(), value }] : [];
  });
}

/** The files that `ssh -F file`, or plain `ssh`, would read, in its order. */
export async function readConfigBlocks(file: string | undefined): Promise<Block[]> {
  const userFolder = join(localAccount().homedir, '.ssh');
  if (file !== undefined) return file === 'none' ? [] : readBlocks(file, userFolder, [], 0);
  const files = [join(userFolder, 'config'), SYSTEM_CONFIG].filter((path) => existsSync(path));
  return (await Promise.all(files.map((path) => readBlocks(path, dirname(path), [], 0)))).flat();
}

async function readBlocks(file: string, folder: string, outer: Directive[], depth: number): Promise<Block[]> {
  if (depth > MAX_INCLUDE_DEPTH) throw new Error(`${file}: Include is nested too deeply`);
  let block: Block = { conditions: outer, directives: [] };
  const blocks = [block];
  const text = file === '/dev/null' ? '' : await readTextFile(file, MAX_CONFIG_BYTES);
  for (const directive of parseDirectives(text)) {
    if (directive.keyword === 'host' || directive.keyword === 'match') {
      blocks.push((block = { conditions: [...outer, directive], directives: [] }));
      continue;
    }
    block.directives.push(directive);
    if (directive.keyword !== 'include') continue;
    for (const pattern of wordsOf(directive.value)) {
      for (const included of await filesMatching(resolve(folder, expandPath(pattern, {}))))
        blocks.push(...(await readBlocks(included, folder, block.conditions, depth + 1)));
    }
    blocks.push((block = { conditions: block.conditions, directives: [] }));
  }
  return blocks;
}

async function filesMatching(pattern: string): Promise<string[]> {
  if (!/[*?[]/.test(pattern)) return existsSync(pattern) ? [pattern] : [];
  const cwd = dirname(pattern.replace(/[*?[].*/s, 'x'));
  return (await glob(pattern, { cwd, absolute: true, expandDirectories: false })).toSorted();
}
