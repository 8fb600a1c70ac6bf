import type { processesRoutes } from '../../../shared/contract/processes';
import { compileQuery } from '../../search/query';
import { searchFleet } from '../../search/search';
import { processDetailOf } from '../../views/process-detail';
import { processRowsOf } from '../../views/process-rows';
import { userSummariesOf } from '../../views/process-users';
import type { Feature, FeatureContext } from '../feature';

export function processesFeature({ fleet }: FeatureContext): Feature<typeof processesRoutes> {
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
