import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../../shared/group-by';
import { cached } from '../../base/memoise';
import type { FleetNode } from '../../fleet/fleet';
import { rogueTreesOf } from '../../fleet/trees/rogue-trees';
import { keyOf, sessionKeyOf } from '../../node/model/process-keys';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import type { EnforcementState, FollowedTree, Stored } from './state';

/** Whatever cluster a console has open, it finds these by the node's boot. */
const ANY_CLUSTER = '';

/** The processes, all below them, and the rest of their rogue trees. */
function withRelatives(node: FleetNode, snapshot: NodeSnapshot, seeds: readonly Process[]): Set<Process> {
  const found = new Set(seeds);
  if (found.size === 0) return found;
  const childrenOf = groupBy(snapshot.processes.values(), ({ ppid }) => ppid);
  const treeOf = new Map(
    rogueTreesOf(node).flatMap(({ root, members }) => members.map((member) => [member, root])),
  );
  for (const process of found) {
    const root = treeOf.get(process);
    if (root) found.add(root);
    for (const child of childrenOf.get(process.pid) ?? []) found.add(child);
  }
  return found;
}

/**
 * Lets a protection follow a tree from one step of a script to the next, and past the end of its root. The members
 * are stored, so that it also does across restarts and consoles.
 */
export class FollowedTrees {
  private readonly byBoot = cached(
    () => [this.state.everywhere('followed')],
    () => groupBy(this.state.everywhere('followed'), ({ value }) => value.bootId),
  );

  constructor(private readonly state: EnforcementState) {}

  /** The ids of the protections that have members on this boot of the node. */
  protectionsOn({ snapshot }: FleetNode): Set<string> {
    return new Set(
      this.byBoot()
        .get(snapshot?.facts.bootId ?? '')
        ?.map(({ value }) => value.protection),
    );
  }

  /** What a protection covers on the node now, going by what was stored and by the `seeds`. */
  membersOf(protection: string, node: FleetNode, seeds: readonly Process[]): Set<Process> {
    const { snapshot } = node;
    if (!snapshot) return new Set();
    const stored = this.storedFor(protection, snapshot).map(({ value }) => value);
    const keys = new Set(stored.flatMap((tree) => tree.keys));
    const sessions = new Set(stored.flatMap((tree) => tree.sessions));
    const isMember = (process: Process): boolean =>
      keys.has(keyOf(process)) || sessions.has(sessionKeyOf(process));
    const known = stored.length === 0 ? [] : [...snapshot.processes.values()].filter(isMember);
    return withRelatives(node, snapshot, [...seeds, ...known]);
  }

  /** Whether the node shows every stored member that lives, so that those it lacks have ended. */
  isShown(protection: string, node: FleetNode): boolean {
    return (
      node.snapshot !== null &&
      this.storedFor(protection, node.snapshot).every(({ value }) => node.shows(value))
    );
  }

  remember(found: readonly { protection: string; node: FleetNode; members: ReadonlySet<Process> }[]): void {
    const changed = found.flatMap(({ protection, node, members }) => {
      const { snapshot } = node;
      if (!snapshot || members.size === 0 || !this.isShown(protection, node)) return [];
      const { bootId, hostname } = snapshot.facts;
      const key = `${protection} ${bootId} ${hostname}`;
      const before = this.storedFor(protection, snapshot).find((record) => record.key === key)?.value;
      const newest = [...members].reduce((latest, { startTicks }) => Math.max(latest, startTicks), 0);
      // Another console may have had a later frame.
      const unseen = before?.keys.filter((each) => Number(each.split(':')[1]) > newest) ?? [];
      const value: FollowedTree = {
        protection,
        bootId,
        keys: [...new Set([...[...members].map(keyOf), ...unseen])].sort(),
        sessions: [...new Set([...members].filter(({ session }) => session > 1).map(sessionKeyOf))].sort(),
      };
      return isDeepStrictEqual(value, before) ? [] : [{ cluster: ANY_CLUSTER, key, value }];
    });
    this.state.putAt('followed', changed);
  }

  /** `standing` is asked after the trees are read, as a protection is stored before its trees. */
  forgetAllBut(standing: () => ReadonlySet<string>): void {
    const trees = this.state.everywhere('followed');
    if (trees.length === 0) return;
    const ids = standing();
    this.state.take(
      'followed',
      trees.filter(({ value }) => !ids.has(value.protection)),
    );
  }

  private storedFor(protection: string, { facts }: NodeSnapshot): Stored<'followed'>[] {
    return (
      this.byBoot()
        .get(facts.bootId)
        ?.filter(({ value }) => value.protection === protection) ?? []
    );
  }
}
