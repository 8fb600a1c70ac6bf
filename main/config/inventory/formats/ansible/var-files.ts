import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Sources } from '../../source';
import { parseYamlTree } from '../../yaml-tree';
import type { Vars } from './model';

const SUFFIXES = ['', '.yml', '.yaml', '.json'];
const VARS_FILE = /^[^.]+$|^[^.].*\.(ya?ml|json)$/;
const DEEPEST_FOLDER = 4;

async function filesAt(path: string, depth: number): Promise<string[]> {
  const stats = await stat(path).catch(() => null);
  if (stats?.isFile()) return [path];
  if (!stats?.isDirectory() || depth > DEEPEST_FOLDER) return [];
  const names = (await readdir(path).catch(() => [])).filter((name) => VARS_FILE.test(name)).sort();
  return (await Promise.all(names.map((name) => filesAt(join(path, name), depth + 1)))).flat();
}

/** By host or group, the variables in the folder of that kind beside the inventory. A vault stays shut. */
export async function readVarFiles(
  inventoryFolder: string,
  kind: 'group_vars' | 'host_vars',
  owners: Iterable<string>,
  sources: Sources,
): Promise<Map<string, Vars[]>> {
  const folder = join(inventoryFolder, kind);
  const present = new Set(await readdir(folder).catch(() => []));
  const byOwner = new Map<string, Vars[]>();
  if (present.size === 0) return byOwner;
  // The folder's own time changes when a file is added to it.
  sources.files.add(folder);
  for (const owner of owners) {
    const entry = SUFFIXES.map((suffix) => owner + suffix).find((name) => present.has(name));
    if (entry === undefined) continue;
    const layers: Vars[] = [];
    for (const file of await filesAt(join(folder, entry), 0)) {
      const source = await sources.read(file);
      const { value } = source.text.startsWith('$ANSIBLE_VAULT') ? { value: null } : parseYamlTree(source);
      if (value instanceof Map) layers.push(value);
    }
    byOwner.set(owner, layers);
  }
  return byOwner;
}
