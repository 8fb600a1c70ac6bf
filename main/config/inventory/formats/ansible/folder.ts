import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { messageOf } from '../../../../../shared/errors';
import { checkLimit, MAX_FOLDER_ENTRIES } from '../../../../../shared/hosts/limits';
import type { HostTable } from '../../host-table';
import { at, errorAt } from '../../place';
import type { Sources } from '../../source';
import { parseJsonTree } from '../../tree';
import { parseYamlTree } from '../../yaml-tree';
import { json, yaml } from '../structured';
import { addAnsibleHosts } from './hosts';
import { addSections } from './ini';
import { AnsibleModel } from './model';
import { addGroupTrees } from './tree';

/** What every release of Ansible passes over in a folder. */
const IGNORED =
  /^\.|^(host_vars|group_vars|vars_plugins)$|~$|\.(py[co]|swp|bak|rpm|md|txt|rst|orig|cfg|retry)$/;

/** In Ansible's order, which decides whose variables win. */
async function filesIn(root: string, sources: Sources): Promise<string[]> {
  const files: string[] = [];
  const seen = new Set<string>();
  let entries = 0;
  const walk = async (path: string): Promise<void> => {
    at({ file: root, line: null }, () => checkLimit(++entries, MAX_FOLDER_ENTRIES, 'files and folders'));
    const refuse = (error: unknown): never => {
      throw errorAt({ file: path, line: null }, `cannot be read: ${messageOf(error)}`);
    };
    const stats = await stat(path).catch(refuse);
    if (stats.isFile()) files.push(path);
    if (!stats.isDirectory()) return;
    const identity = await realpath(path).catch(refuse);
    if (seen.has(identity)) return;
    seen.add(identity);
    // The folder's own time changes when a file is added to it.
    sources.files.add(path);
    const names = (await readdir(path).catch(refuse)).filter((name) => !IGNORED.test(name));
    for (const name of names.sort()) await walk(join(path, name));
  };
  await walk(root);
  return files;
}

async function modelOf(files: string[], table: HostTable, sources: Sources): Promise<AnsibleModel> {
  const model = new AnsibleModel(table);
  for (const file of files) {
    const source = await sources.read(file);
    if (source.text.startsWith('$ANSIBLE_VAULT'))
      throw errorAt({ file, line: null }, 'this is a vault; open the output of ansible-inventory --list');
    if (json.recognises(source)) addGroupTrees(parseJsonTree(source), model);
    else if (/\.ya?ml$/.test(file) || yaml.recognises(source)) addGroupTrees(parseYamlTree(source), model);
    else addSections(source.lines, model);
  }
  return model;
}

/** Reads the files of a folder as one inventory. Gives what the admin should know of those left out. */
export async function readAnsibleFolder(
  folder: string,
  table: HostTable,
  sources: Sources,
): Promise<string[]> {
  const files = await filesIn(folder, sources);
  // Ansible reads these from 2.19 on. Which it is cannot be told, unless the folder has no hosts without them.
  let leftOut = files.filter((file) => file.endsWith('.ini'));
  let model = await modelOf(
    files.filter((file) => !file.endsWith('.ini')),
    table,
    sources,
  );
  if (model.members.size === 0 && leftOut.length > 0) {
    model = await modelOf(files, table, sources);
    leftOut = [];
  }
  await addAnsibleHosts(model, folder, table, sources);
  return leftOut.map(
    (file) =>
      `${file} is left out, as Ansible before 2.19 leaves it out; to have it read, rename it to ${basename(file, '.ini')}`,
  );
}
