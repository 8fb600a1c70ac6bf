import type { ContainerPoint, NodeDetail } from '../../../shared/contract/fleet';
import { oncePerObject } from '../../base/memoise';
import type { JudgedNode } from '../../fleet/judged-node';
import { type LocalFleet, nodeQuery } from '../../fleet/shard-query';

const MAX_POINTS = 300;
const MAX_NODES = 16;

/** One point a frame for the containers of the nodes that were looked at last. */
class RecentPoints {
  private readonly nodes = new Map<string, Map<string, ContainerPoint[]>>();

  /** Also starts to follow the node. */
  of(node: JudgedNode): ReadonlyMap<string, ContainerPoint[]> {
    const { name } = node.host;
    const known = this.nodes.get(name) ?? new Map<string, ContainerPoint[]>();
    this.nodes.delete(name);
    this.nodes.set(name, known);
    for (const oldest of [...this.nodes.keys()].slice(0, -MAX_NODES)) this.nodes.delete(oldest);
    this.record(node);
    return known;
  }

  record({ host, snapshot }: JudgedNode): void {
    const series = this.nodes.get(host.name);
    if (!series || !snapshot) return;
    const { containers, sampledAt: at } = snapshot;
    for (const id of series.keys()) if (!containers.has(id)) series.delete(id);
    for (const { id, cpuPercent, memoryBytes } of containers.values()) {
      const points = series.get(id) ?? [];
      if (points.at(-1)?.at !== at)
        series.set(id, [...points.slice(1 - MAX_POINTS), { at, cpuPercent, memoryBytes }]);
    }
  }
}

const recentPointsOf = oncePerObject((fleet: LocalFleet) => {
  const recent = new RecentPoints();
  fleet.events.on('judged', (node) => recent.record(node));
  return recent;
});

export const containersQuery = nodeQuery('containers', (node, _: null, fleet): NodeDetail['containers'] => {
  node.attend();
  const points = recentPointsOf(fleet).of(node);
  return [...(node.snapshot?.containers.values() ?? [])].map((container) => ({
    ...container,
    recent: points.get(container.id) ?? [],
  }));
});
