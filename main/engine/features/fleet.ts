import type { fleetRoutes } from '../../../shared/contract/fleet';
import type { Feature, ClusterContext } from '../../cluster/context';
import { fleetSummary } from '../../fleet/fleet-summary';
import { RecentPoints } from '../../fleet/recent-points';

export function fleetFeature({ fleet }: ClusterContext): Feature<typeof fleetRoutes> {
  const recent = new RecentPoints();
  fleet.events.on('judged', (node) => recent.record(node));
  return {
    handlers: {
      'fleet.summary': () => fleetSummary(fleet),
      'fleet.nodes': () => [...fleet.nodes.values()].map((node) => node.summary()),
      'fleet.node': ({ name }) => {
        const node = fleet.nodes.get(name);
        if (!node) return null;
        node.attend();
        const points = recent.of(node);
        return {
          summary: node.summary(),
          report: fleet.schedulers.reportFor(name),
          jobs: fleet.schedulers.jobsOn(name),
          containers: [...(node.snapshot?.containers.values() ?? [])].map((container) => ({
            ...container,
            recent: points.get(container.id) ?? [],
          })),
        };
      },
      'fleet.reconnect': () => {
        fleet.reconnect();
        return null;
      },
    },
  };
}
