import { InputError } from '../../../../../shared/errors';
import { checkHostCount, checkLimit, MAX_NESTING } from '../../../../../shared/hosts/limits';
import { expandEndpoints } from '../../endpoint';
import { checkGroup, checkName } from '../../host-fields';
import type { HostTable } from '../../host-table';
import { at, type Place } from '../../place';
import type { Tree } from '../../tree';

export type Vars = ReadonlyMap<string, Tree>;

export interface Group {
  name: string;
  place: Place;
  parents: Set<Group>;
  vars: Map<string, Tree>;
}

export interface Member {
  name: string;
  place: Place;
  groups: Set<Group>;
  /** One set for each mention of the host, the last of which wins. */
  vars: Vars[];
}

interface Ancestry {
  /** The group and all that contain it. */
  groups: Set<Group>;
  depth: number;
}

/** Hosts, groups and variables as Ansible holds them, whichever syntax they were written in. */
export class AnsibleModel {
  readonly groups = new Map<string, Group>();
  readonly members = new Map<string, Member>();
  /** The groups that have been defined, and not only named by a section of children or variables. */
  readonly declared = new Set(['all', 'ungrouped']);
  readonly #ancestries = new Map<Group, Ancestry>();

  constructor(private readonly table: HostTable) {}

  group(name: string, place: Place): Group {
    const group = this.groups.get(name) ?? { name, place, parents: new Set(), vars: new Map() };
    this.groups.set(
      at(place, () => checkGroup(name)),
      group,
    );
    return group;
  }

  addHosts(pattern: string, place: Place, group: Group, vars: Vars): void {
    at(place, () => {
      const endpoints = expandEndpoints(pattern);
      this.table.spend(endpoints.length);
      for (const { name, port, user } of endpoints) {
        let member = this.members.get(checkName(name));
        if (!member) {
          member = { name, place, groups: new Set(), vars: [] };
          if (port !== null) member.vars.push(new Map([['ansible_port', { ...place, value: String(port) }]]));
          if (user !== null) member.vars.push(new Map([['ansible_user', { ...place, value: user }]]));
          checkHostCount(this.members.set(name, member).size);
        }
        member.groups.add(group);
        if (vars.size > 0) member.vars.push(vars);
      }
    });
  }

  /** Every group that holds the host, in the order in which their variables apply: the strongest last. */
  groupsOf(member: Member): Group[] {
    const all = this.group('all', member.place);
    const direct = [...member.groups].filter(({ name }) => name !== 'all' && name !== 'ungrouped');
    if (direct.length === 0) direct.push(this.group('ungrouped', member.place));
    const groups = this.#union(direct.map((group) => this.#ancestry(group, [])));
    groups.delete(all);
    const depth = (group: Group): number => this.#ancestry(group, []).depth;
    const priority = (group: Group): number => Number(group.vars.get('ansible_group_priority')?.value ?? 1);
    const byStrength = (a: Group, b: Group): number =>
      depth(a) - depth(b) || priority(a) - priority(b) || (a.name < b.name ? -1 : 1);
    return [all, ...[...groups].sort(byStrength)];
  }

  #union(ancestries: Ancestry[]): Set<Group> {
    for (const { groups } of ancestries) this.table.spend(groups.size);
    return new Set(ancestries.flatMap(({ groups }) => [...groups]));
  }

  #ancestry(group: Group, below: Group[]): Ancestry {
    const known = this.#ancestries.get(group);
    if (known) return known;
    return at(group.place, () => {
      if (below.includes(group)) throw new InputError(`the group ${group.name} contains itself`);
      checkLimit(below.length, MAX_NESTING, 'nested groups');
      const parents = [...group.parents].filter(({ name }) => name !== 'all');
      const above = parents.map((parent) => this.#ancestry(parent, [...below, group]));
      const depth = 1 + above.reduce((deepest, parent) => Math.max(deepest, parent.depth), 0);
      const ancestry = { groups: this.#union(above).add(group), depth };
      this.#ancestries.set(group, ancestry);
      return ancestry;
    });
  }
}
