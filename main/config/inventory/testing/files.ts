import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import type { Host } from '../../../../shared/host';
import { readInventory } from '../inventory';

export const fixturePath = (name: string) => join(import.meta.dirname, '../fixtures', name);
export const fixture = (name: string) => readFileSync(fixturePath(name), 'utf8');

/** A folder with these files, removed when the test ends. */
export function folderWith(files: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'rackwarden-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** The file's name says nothing about its format. */
export const read = (text: string, others: Record<string, string> = {}) =>
  readInventory(join(folderWith({ inventory: text, ...others }), 'inventory'));

/** `name user@address:port groups`, without the parts that say nothing. */
export function spell({ name, address, port, user, groups }: Host) {
  const login = `${user === null ? '' : `${user}@`}${address}${port === null ? '' : `:${port}`}`;
  return [name, login === name ? '' : login, groups.join(',')].filter(Boolean).join(' ');
}

export const spelled = async (text: string, others?: Record<string, string>) =>
  (await read(text, others)).hosts.map(spell);

export async function run(command: string, args: string[], env: Record<string, string> = {}) {
  const options = { env: { ...process.env, LC_ALL: 'C.UTF-8', ...env } };
  return (await promisify(execFile)(command, args, options)).stdout;
}
