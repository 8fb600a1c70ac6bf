import { cached } from '../../../base/memoise';
import { listsNode } from '../../../config/inventory/host-match';
import type { FleetNode } from '../../../fleet/fleet';
import type { Actions } from '../actions';
import type { Stored } from '../state';

type Kind = 'limit' | 'cgroup' | 'lifted';

/** Finds what any console of the data folder has stored for a node, however it spelled that node. */
export class LimitStore {
  private readonly lookUps = {
    limit: this.lookUpOf('limit'),
    cgroup: this.lookUpOf('cgroup'),
    lifted: this.lookUpOf('lifted'),
  };

  constructor(private readonly actions: Actions) {}

  on<Of extends Kind>(kind: Of, node: FleetNode, uid?: number): Stored<Of>[] {
    const records = (this.lookUps[kind] as () => (node: FleetNode) => Stored<Kind>[])()(node);
    return records.filter(({ value }) => uid === undefined || value.uid === uid) as Stored<Of>[];
  }

  /** The open cluster's limits, and other clusters' on its machines. The node is null if it has left the inventory. */
  limits(): { record: Stored<'limit'>; node: FleetNode | null }[] {
    const { state, context } = this.actions;
    const all = state.everywhere('limit');
    if (all.length === 0) return [];
    context.machines.refresh();
    const nodes = new Map<string, FleetNode>();
    const limitsOn = this.lookUps.limit();
    for (const node of context.fleet.nodes.values())
      for (const { key } of limitsOn(node)) nodes.set(key, node);
    return all
      .map((record) => ({ record, node: nodes.get(record.key) ?? null }))
      .filter(({ record, node }) => node !== null || record.cluster === context.cluster.id);
  }

  private lookUpOf<Of extends Kind>(kind: Of): () => (node: FleetNode) => Stored<Of>[] {
    return cached(
      () => [this.actions.state.everywhere(kind), this.actions.context.machines.revision],
      () => {
        const { machines, cluster } = this.actions.context;
        const records = this.actions.state.everywhere(kind);
        const mayBeOn = machines.locate(records.map((record) => ({ ...record, host: record.value.host })));
        // Unlike a protection, a limit must not reach a machine that only may be the same.
        return (node) =>
          mayBeOn(node).filter((record) =>
            record.cluster === cluster.id
              ? listsNode(new Set([record.host]), [node.host.name, ...node.aliases])
              : machines.isSurely(record, node),
          );
      },
    );
  }
}
