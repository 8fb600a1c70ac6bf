import pTimeout from 'p-timeout';
import type { fleetRoutes } from '../../../shared/contract/fleet';
import type { ClusterContext, Feature } from '../../cluster/context';
import { fleetSummary } from '../../fleet/fleet-summary';
import { nodesByName } from '../../fleet/nodes-named';
import { gapsOf } from '../../report/views/gaps';
import { containersQuery } from '../../report/views/recent-points';

export function fleetFeature({ fleet, cluster }: ClusterContext): Feature<typeof fleetRoutes> {
  return {
    handlers: {
      'fleet.summary': () => fleetSummary(fleet),
      'fleet.nodes': () => [...fleet.nodes.values()].map((node) => node.summary()),
      'fleet.node': async (input) => {
        const [node, another] = nodesByName(fleet)(input.name);
        if (!node || another) return null;
        const { name } = node.host;
        const containers = (await node.ask(containersQuery, null)) ?? [];
        const { schedulers } = fleet;
        return {
          summary: node.summary(),
          report: schedulers.reportFor(name),
          jobs: schedulers.jobsOn(name),
          containers,
        };
      },
      'fleet.wait': async ({ until, seconds = Infinity }) => {
        const milliseconds = seconds * 1000;
        const reached = until === 'connected' ? fleet.connected(milliseconds) : fleet.settle();
        const inTime = await pTimeout(
          reached.then(() => true),
          { milliseconds: until === 'connected' ? Infinity : milliseconds, fallback: () => false },
        );
        return { timedOut: !inTime, gaps: gapsOf(fleet, cluster.head) };
      },
      'fleet.reconnect': () => fleet.reconnect().then(() => null),
    },
  };
}
