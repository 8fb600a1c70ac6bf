import { InputError } from '../../../../shared/errors';
import { expandPattern } from '../../../../shared/hosts/host-pattern';
import { checkLimit, MAX_NESTING, quoted } from '../../../../shared/hosts/limits';
import type { HostTable } from '../host-table';
import { at, type Place } from '../place';
import { eachLine } from '../source';
import { mapOf, textsOf, type Tree } from '../tree';
import { fitsWildcard } from '../wildcard';
import type { Format } from './format';

interface Group {
  source: string;
  name: string;
  lists: (Place & { text: string })[];
}

/** By `source:name`. */
type Groups = Map<string, Group>;

/** Resolves groups as `nodeset` does. */
class Resolver {
  readonly #resolved = new Map<Group, string[]>();
  readonly #nodesBySource = new Map<string, string[]>();

  /** Without `inner`, a wildcard matches nothing: that is how the nodes that one can match are found. */
  constructor(
    private readonly groups: Groups,
    private readonly table: HostTable,
    private readonly onMembers: (group: Group, names: string[]) => void,
    private readonly inner?: Resolver,
  ) {}

  membersOf(group: Group, chain: Group[] = []): string[] {
    const known = this.#resolved.get(group);
    if (known) return known;
    const expandTerm = this.#expander(group.source, [...chain, group]);
    const members = group.lists.flatMap((list) =>
      at(list, () => {
        const names = this.table.names(list.text, expandTerm);
        this.onMembers(group, names);
        return names;
      }),
    );
    this.#resolved.set(group, members);
    return members;
  }

  #expander(source: string, chain: Group[]): (term: string) => string[] {
    return (term) => {
      if (term.startsWith('@'))
        return expandPattern(term.slice(1)).flatMap((reference) => this.#nodesOf(reference, source, chain));
      const names = expandPattern(term);
      return /[*?]/.test(term) ? names.flatMap((mask) => this.#matching(mask, source)) : names;
    };
  }

  #nodesOf(reference: string, source: string, chain: Group[]): string[] {
    const groups = this.#groupsNamed(reference, source);
    const members = groups.flatMap((group) => this.#referredTo(group, chain));
    const [first, second] = groups;
    if (!first || !second) return members;
    // nodeset joins their texts in the order of their names, so what one excludes is taken from those before it.
    const sorted = groups.toSorted((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
    const joined = sorted.flatMap(({ lists }) => lists.map(({ text }) => text)).join();
    return this.table.names(joined, this.#expander(first.source, chain));
  }

  /** `*` is the source's group `all`, or else each of its groups. */
  #groupsNamed(reference: string, ownSource: string): Group[] {
    const key = reference.includes(':') ? reference : `${ownSource}:${reference}`;
    const group = this.groups.get(key.replace(/:\*$/, ':all'));
    if (group) return [group];
    this.table.spend(this.groups.size);
    const each = [...this.groups.values()].filter(({ source }) => key === `${source}:*`);
    if (each.length === 0) throw new InputError(`the group @${reference} is not in this file`);
    return each;
  }

  #referredTo(group: Group, chain: Group[]): string[] {
    if (chain.includes(group)) throw new InputError(`the group @${group.name} contains itself`);
    checkLimit(chain.length, MAX_NESTING, 'nested groups');
    const members = this.membersOf(group, chain);
    this.table.spend(members.length + 1);
    return members;
  }

  #matching(mask: string, source: string): string[] {
    const { inner } = this;
    if (!inner) return [];
    const nodes = this.#nodesBySource.get(source) ?? [
      ...new Set(this.#groupsNamed('*', source).flatMap((group) => inner.#referredTo(group, []))),
    ];
    this.#nodesBySource.set(source, nodes);
    this.table.spend(nodes.length);
    return nodes.filter((name) => fitsWildcard(name, mask));
  }
}

function addGroups(groups: Groups, table: HostTable): void {
  const sourceCounts = new Map<string, number>();
  for (const { name } of groups.values()) sourceCounts.set(name, (sourceCounts.get(name) ?? 0) + 1);
  const add = (group: Group, names: string[]): void => {
    const label = sourceCounts.get(group.name) === 1 ? group.name : `${group.source}:${group.name}`;
    for (const name of names) table.add({ name, groups: [label] });
  };
  const resolver = new Resolver(groups, table, add, new Resolver(groups, table, () => {}));
  for (const group of groups.values()) resolver.membersOf(group);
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
