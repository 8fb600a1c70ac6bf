import type { MapNode } from '../../../shared/contract/dashboard';
import { worstStall } from '../../../shared/node-health';
import type { Fleet, FleetNode } from '../../fleet/fleet';
import { coresOf, percentOf } from './dashboard-sums';

/** Slurm knows no racks, so an inventory group such as `rack07` or `cabinet_b` stands in. */
export function rackOf(reported: string | null, groups: readonly string[]): string | null {
  return reported ?? groups.find((group) => /^(?:rack|cabinet|cab)[\d_-]/i.test(group)) ?? null;
}

function mapNodeOf(fleet: Fleet, node: FleetNode): MapNode {
  const { name, rack, partitions, groups, state, usage, partlyVisible, undecided } = node.summary();
  return {
    name,
    rack: rackOf(rack, groups),
    partitions,
    groups,
    state,
    drained: fleet.schedulers.reportFor(name)?.drained ?? false,
    uncertain: partlyVisible !== null || undecided > 0,
    cpuPercent: percentOf(coresOf(usage?.cpuPercent), usage?.cores),
    memoryPercent: percentOf(usage?.memoryUsedBytes, usage?.memoryTotalBytes),
    stallPercent: worstStall(usage?.cpuStallPercent, usage?.memoryStallPercent, usage?.ioStallPercent),
    rogues: node.snapshot === null ? null : node.rogues.length,
  };
}

export function mapNodes(fleet: Fleet): MapNode[] {
  return Array.from(fleet.nodes.values(), (node) => mapNodeOf(fleet, node));
}
