import { dirname, resolve } from 'node:path';
import { InputError } from '../../../../../shared/errors';
import type { Host } from '../../../../../shared/host';
import { quoted } from '../../../../../shared/hosts/limits';
import { checkAddress, checkUser, keyPath, parsePort } from '../../host-fields';
import type { HostTable } from '../../host-table';
import { at, errorAt } from '../../place';
import type { Sources } from '../../source';
import type { Tree } from '../../tree';
import { jumpHostsIn, mentionsProxy } from './jump-hosts';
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

type Route = Pick<Host, 'jumps' | 'hint'>;

/** In the order of Ansible's command line, on which the first proxy wins. */
const SSH_ARGUMENTS = ['ansible_ssh_args', 'ansible_ssh_common_args', 'ansible_ssh_extra_args'];

/** Most hosts share their arguments, so each text is parsed once. */
function routeReader(folder: string): (lookUp: LookUp) => Route {
  const parsed = new Map<string, ReturnType<typeof jumpHostsIn>>();
  return (lookUp) => {
    for (const variable of SSH_ARGUMENTS) {
      const tree = lookUp(variable);
      if (typeof tree?.value !== 'string') continue;
      const text = render(tree.value, lookUp);
      if (text === null && !mentionsProxy(tree.value)) continue;
      if (text !== null && !parsed.has(text))
        parsed.set(
          text,
          at(tree, () => jumpHostsIn(text, folder)),
        );
      const jumps = text === null ? null : parsed.get(text);
      if (jumps) return { jumps };
      if (jumps === null)
        return {
          hint: `the proxy in ${variable} is not used, as it is no plain jump host; put it in ssh_config`,
        };
    }
    return {};
  };
}

interface Context {
  folder: string;
  table: HostTable;
  routeOf: (lookUp: LookUp) => Route;
}

function addMember(
  member: Member,
  layers: Vars[],
  groups: string[],
  { folder, table, routeOf }: Context,
): void {
  const { name, place } = member;
  const lookUp: LookUp = (variable) => {
    if (variable === 'inventory_hostname') return { ...place, value: name };
    if (variable === 'inventory_hostname_short') return { ...place, value: name.replace(/\..*/, '') };
    if (variable === 'inventory_dir') return { ...place, value: resolve(dirname(place.file ?? '.')) };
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
    identityFile: setting('private_key_file', (path) => keyPath(path, folder)),
    ...routeOf(lookUp),
    groups,
  });
}

/** Settles each host's address, port, user, key and jump hosts by Ansible's order of precedence. */
export async function addAnsibleHosts(
  model: AnsibleModel,
  folder: string,
  table: HostTable,
  sources: Sources,
): Promise<void> {
  for (const { name, place } of model.groups.values())
    if (!model.declared.has(name))
      throw errorAt(place, `the group ${quoted(name)} has no section of its own`);
  const context = { folder, table, routeOf: routeReader(folder) };
  const groupNames = new Set(['all', 'ungrouped', ...model.groups.keys()]);
  const groupFiles = await readVarFiles(folder, 'group_vars', groupNames, sources);
  const hostFiles = await readVarFiles(folder, 'host_vars', model.members.keys(), sources);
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
      addMember(member, layers, names, context);
    });
  }
}
