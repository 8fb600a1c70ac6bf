import type { processesRoutes } from '../../../shared/contract/processes';
import type { Feature, ClusterContext } from '../../cluster/context';
import { compileQuery } from '../../fleet/search/query';
import { searchFleet } from '../../fleet/search/search';
import { processDetailOf } from '../../report/views/process-detail';
import { processRowsOf } from '../../report/views/process-rows';
import { userSummariesOf } from '../../report/views/process-users';

export function processesFeature({ fleet }: ClusterContext): Feature<typeof processesRoutes> {
  return {
    handlers: {
      'processes.rows': ({ host, query, ...request }) => {
        const node = fleet.nodes.get(host);
        node?.attend();
        return node ? processRowsOf(node, compileQuery(query), request) : null;
      },
      'processes.detail': ({ id }) => {
        const found = fleet.find(id);
        return found && processDetailOf(found.node, found.process);
      },
      'processes.users': ({ host }) =>
        userSummariesOf(
          [...fleet.nodes.values()].filter((node) => host === undefined || node.host.name === host),
        ),
      'processes.search': (input) => searchFleet(fleet.nodes.values(), input),
    },
  };
}
