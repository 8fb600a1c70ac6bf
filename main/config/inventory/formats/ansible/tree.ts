import { dirname } from 'node:path';
import { checkLimit, MAX_NESTING, quoted } from '../../../../../shared/hosts/limits';
import type { HostTable } from '../../host-table';
import { at, errorAt } from '../../place';
import type { Sources } from '../../source';
import { mapOf, textsOf, type Tree } from '../../tree';
import { addAnsibleHosts } from './hosts';
import { AnsibleModel, type Group } from './model';

/** YAML gives hosts and children as maps; `ansible-inventory --list` gives lists of names. */
function entriesOf(tree: Tree): Iterable<[string, Tree]> {
  if (tree.value instanceof Map) return tree.value;
  return textsOf(tree).map(({ text, ...place }) => [text, { ...place, value: null }]);
}

function readGroup(name: string, body: Tree, model: AnsibleModel, depth: number): Group {
  at(body, () => checkLimit(depth, MAX_NESTING, 'nested groups'));
  const group = model.group(name, body);
  model.declared.add(name);
  const sections = Array.isArray(body.value) ? new Map([['hosts', body]]) : mapOf(body, `the group ${name}`);
  for (const [key, section] of sections) {
    if (key === 'hosts') {
      for (const [pattern, vars] of entriesOf(section))
        model.addHosts(pattern, vars, group, mapOf(vars, `the variables of ${pattern}`));
    } else if (key === 'children') {
      for (const [child, childBody] of entriesOf(section))
        readGroup(child, childBody, model, depth + 1).parents.add(group);
    } else if (key === 'vars') {
      for (const [variable, value] of mapOf(section, 'vars')) group.vars.set(variable, value);
    } else {
      // Ansible skips it with a warning; here, hosts lost to a wrong indent would never be watched.
      throw errorAt(section, `a group holds hosts, children and vars, not ${quoted(key)}`);
    }
  }
  return group;
}

export function refusePlugin(top: ReadonlyMap<string, Tree>): void {
  const plugin = top.get('plugin');
  if (plugin)
    throw errorAt(plugin, 'this configures an Ansible plugin; open the output of ansible-inventory --list');
}

export function addGroupTrees(tree: Tree, model: AnsibleModel): void {
  const top = mapOf(tree, 'an inventory');
  refusePlugin(top);
  for (const [name, body] of top) if (name !== '_meta') readGroup(name, body, model, 0);
  for (const [name, vars] of mapOf(mapOf(top.get('_meta'), '_meta').get('hostvars'), 'hostvars'))
    model.members.get(name)?.vars.push(mapOf(vars, `the variables of ${name}`));
}

export async function readAnsibleTree(
  tree: Tree,
  file: string,
  table: HostTable,
  sources: Sources,
): Promise<string> {
  const model = new AnsibleModel(table);
  addGroupTrees(tree, model);
  await addAnsibleHosts(model, dirname(file), table, sources);
  return 'Ansible inventory';
}
