import { InputError } from '../../../shared/errors';
import { expandPattern } from '../host-pattern';
import type { HostTable } from '../host-table';
import { checkLimit, MAX_NESTING, quoted } from '../limits';
import { at, type Place } from '../place';
import { eachLine } from '../source';
import { mapOf, textsOf, type Tree } from '../tree';
import type { Format } from './format';

interface Group {
  source: string;
  name: string;
  lists: (Place & { text: string })[];
}

/** By `source:name`. */
type Groups = Map<string, Group>;

function addGroups(groups: Groups, table: HostTable): void {
  const resolved = new Map<Group, string[]>();
  const sourceCounts = new Map<string, number>();
  for (const { name } of groups.values()) sourceCounts.set(name, (sourceCounts.get(name) ?? 0) + 1);

  const referred = (reference: string, from: Group, chain: Group[]): string[] => {
    const group = groups.get(reference.includes(':') ? reference : `${from.source}:${reference}`);
    if (!group) throw new InputError(`the group @${reference} is not in this file`);
    if (chain.includes(group)) throw new InputError(`the group @${reference} contains itself`);
    checkLimit(chain.length, MAX_NESTING, 'nested groups');
    const members = membersOf(group, chain);
    table.spend(members.length + 1);
    return members;
  };

  const membersOf = (group: Group, chain: Group[]): string[] => {
    const known = resolved.get(group);
    if (known) return known;
    const expandTerm = (term: string): string[] =>
      term.startsWith('@')
        ? expandPattern(term.slice(1)).flatMap((reference) => referred(reference, group, [...chain, group]))
        : expandPattern(term);
    const label = sourceCounts.get(group.name) === 1 ? group.name : `${group.source}:${group.name}`;
    const members = group.lists.flatMap((list) =>
      at(list, () => {
        const names = table.names(list.text, expandTerm);
        for (const name of names) table.add({ name, groups: [label] });
        return names;
      }),
    );
    resolved.set(group, members);
    return members;
  };

  for (const group of groups.values()) membersOf(group, []);
}

/** A YAML file of groups.d: sources, each with its groups. A list in place of a source is one group. */
export function readClusterShellTree(tree: Tree, table: HostTable): string {
  const groups: Groups = new Map();
  for (const [key, body] of mapOf(tree, 'the file')) {
    const [source, members] =
      body.value instanceof Map ? [key, body.value] : ['local', new Map([[key, body]])];
    for (const [name, nodes] of members)
      groups.set(`${source}:${name}`, { source, name, lists: textsOf(nodes) });
  }
  addGroups(groups, table);
  return 'ClusterShell group file';
}

/** The flat file, with lines of `group: nodes`. With no space, only a range tells a group from `host:port`. */
export const clusterShellGroups: Format = {
  recognises: ({ lines }) =>
    lines.filter(({ text }) => /^[\w.-]+:(\s|$|@|[a-z][\w.-]*\[)/i.test(text)).length * 2 > lines.length,
  read({ lines }, table) {
    const groups: Groups = new Map();
    eachLine(lines, (line) => {
      const [, name, text] = /^([\w.-]+)\s*:(.*)$/.exec(line.text) ?? [];
      if (name === undefined || text === undefined)
        throw new InputError(`${quoted(line.text)} is not a line such as "compute: n[01-16]"`);
      const group = groups.get(`local:${name}`) ?? { source: 'local', name, lists: [] };
      group.lists.push({ ...line, text });
      groups.set(`local:${name}`, group);
    });
    addGroups(groups, table);
    return 'ClusterShell group file';
  },
};
