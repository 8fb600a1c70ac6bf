import type { Host } from '../../shared/host';
import { parseHosts } from '../config/inventory/inventory';
import type { ShardedFleet } from '../fleet/coordinator/sharded-fleet';

/** A name that the inventory reader refuses is no host that could be reached. */
function hostsNamed(name: string): Host[] {
  try {
    return parseHosts(name).slice(0, 1);
  } catch {
    return [];
  }
}

/** Keeps a fleet that starts with a head node at the list of nodes that its scheduler reports. */
export function followSchedulerHosts(fleet: ShardedFleet, head: Host): void {
  let listed = '';
  fleet.events.on('schedulerAnswer', () => {
    const reports = fleet.schedulers.views().flatMap(({ nodes }) => nodes);
    const listing = reports.map(({ name, partitions }) => `${name} ${partitions.join()}`).join('\n');
    if (reports.length === 0 || listing === listed) return;
    listed = listing;
    const headAlias = fleet.schedulers.reportFor(head.name)?.name;
    const hosts = new Map([[head.name, head]]);
    for (const { name, partitions } of reports) {
      if (name === headAlias) hosts.set(head.name, { ...head, groups: partitions });
      else
        for (const host of hostsNamed(name))
          hosts.set(host.name, { ...host, user: head.user, groups: partitions });
    }
    fleet.setHosts([...hosts.values()]);
  });
}
