import { InputError } from '../../../../shared/errors';
import { checkAddress, checkUser, keyPath, parsePort } from '../../host-fields';
import type { HostTable } from '../../host-table';
import { quoted } from '../../limits';
import { at } from '../../place';
import type { Sources } from '../../source';
import type { Tree } from '../../tree';
import type { AnsibleModel, Member, Vars } from './model';
import { readVarFiles } from './var-files';

type LookUp = (name: string) => Tree | undefined;

const LONGEST_VALUE = 4096;
const MOST_SUBSTITUTIONS = 16;

/** Fills in `{{ variable }}`. Null where that is not enough: a filter, a look-up, a vault. */
function render(template: string, lookUp: LookUp): string | null {
  let text = template;
  for (let count = 0; count < MOST_SUBSTITUTIONS && text.length <= LONGEST_VALUE; count++) {
    const [reference, name = ''] = /\{\{\s*(\w+)\s*\}\}/.exec(text) ?? [];
    if (reference === undefined) return /\{[{%]|^\$ANSIBLE_VAULT/.test(text) ? null : text;
    const value = lookUp(name)?.value;
    if (typeof value !== 'string') return null;
    text = text.replace(reference, () => value);
  }
  return null;
}

function addMember(member: Member, layers: Vars[], groups: string[], file: string, table: HostTable): void {
  const { name, place } = member;
  const lookUp: LookUp = (variable) => {
    if (variable === 'inventory_hostname') return { ...place, value: name };
    if (variable === 'inventory_hostname_short') return { ...place, value: name.replace(/\..*/, '') };
    if (variable === 'inventory_dir') return { ...place, value: '.' };
    return layers.findLast((vars) => vars.has(variable))?.get(variable);
  };
  // A wrong address or port reaches the wrong machine; an unknown user or key is safely left to ssh_config.
  const setting = <Value>(suffix: string, check: (text: string) => Value): Value | undefined => {
    const tree = lookUp(`ansible_ssh_${suffix}`) ?? lookUp(`ansible_${suffix}`);
    if (tree === undefined || tree.value === null || tree.value === '') return undefined;
    return at(tree, () => {
      if (typeof tree.value !== 'string')
        throw new InputError(`ansible_${suffix} must be text; put it in quotes`);
      const text = render(tree.value, lookUp);
      if (text !== null) return check(text);
      if (suffix !== 'host' && suffix !== 'port') return undefined;
      throw new InputError(`only Ansible can work out the ${suffix} of ${name} from ${quoted(tree.value)}`);
    });
  };
  table.add({
    name,
    address: setting('host', checkAddress),
    port: setting('port', parsePort),
    user: setting('user', checkUser),
    identityFile: setting('private_key_file', (path) => keyPath(path, file)),
    groups,
  });
}

/** Settles each host's address, port, user and key by Ansible's order of precedence. */
export async function addAnsibleHosts(
  model: AnsibleModel,
  file: string,
  table: HostTable,
  sources: Sources,
): Promise<void> {
  const groupNames = new Set(['all', 'ungrouped', ...model.groups.keys()]);
  const groupFiles = await readVarFiles(file, 'group_vars', groupNames, sources);
  const hostFiles = await readVarFiles(file, 'host_vars', model.members.keys(), sources);
  for (const member of model.members.values()) {
    at(member.place, () => {
      const groups = model.groupsOf(member);
      const layers = [
        ...groups.map(({ vars }) => vars),
        ...groups.flatMap(({ name }) => groupFiles.get(name) ?? []),
        ...member.vars,
        ...(hostFiles.get(member.name) ?? []),
      ];
      const names = groups.map(({ name }) => name).filter((name) => name !== 'all' && name !== 'ungrouped');
      addMember(member, layers, names, file, table);
    });
  }
}
