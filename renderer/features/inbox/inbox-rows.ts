import type { RogueGroup, RogueTree } from '../../../shared/contract/rogues';
import type { InCluster } from '../../../shared/in-cluster';
import type { Holdings } from '../../../shared/node';

/** One tree, or a fold of the trees that a user runs one command in. */
export interface InboxRow extends InCluster {
  id: string;
  group: RogueGroup;
  /** For a fold, the tree that holds most. */
  tree: RogueTree;
  kind: 'single' | 'fold' | 'open-fold' | 'member';
  hosts: string;
  processCount: number;
  holdings: Holdings;
  ageSeconds: number;
}

export function isFold({ kind }: InboxRow): boolean {
  return kind === 'fold' || kind === 'open-fold';
}

function treeRow(group: RogueGroup, tree: RogueTree, kind: 'single' | 'member'): InboxRow {
  const { id, host, processCount, holdings, root } = tree;
  return {
    id,
    cluster: group.cluster,
    group,
    tree,
    kind,
    hosts: host,
    processCount,
    holdings,
    ageSeconds: root.ageSeconds,
  };
}

export function inboxRows(
  groups: readonly RogueGroup[],
  openKey: string | null,
  members: readonly RogueTree[],
): InboxRow[] {
  return groups.flatMap((group) => {
    if (group.treeCount === 1) return [treeRow(group, group.top, 'single')];
    const { key, top, hosts, processCount, holdings, ageSeconds } = group;
    const open = key === openKey;
    const fold: InboxRow = {
      id: key,
      cluster: group.cluster,
      group,
      tree: top,
      kind: open ? 'open-fold' : 'fold',
      hosts,
      processCount,
      holdings,
      ageSeconds,
    };
    return open ? [fold, ...members.map((tree) => treeRow(group, tree, 'member'))] : [fold];
  });
}
