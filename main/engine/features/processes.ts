import type { processesRoutes } from '../../../shared/contract/processes';
import { parseProcessId } from '../../../shared/process';
import type { Feature, ClusterContext } from '../../cluster/context';
import { pageOf, searchQuery } from '../../fleet/search/search';
import { processDetailQuery } from '../../report/views/process-detail';
import { processListQuery } from '../../report/views/process-list';
import { processRowsQuery } from '../../report/views/process-rows';
import { rankUsers, usersQuery } from '../../report/views/process-users';

export function processesFeature({ fleet }: ClusterContext): Feature<typeof processesRoutes> {
  return {
    handlers: {
      'processes.rows': ({ host, ...request }) =>
        fleet.nodes.get(host)?.ask(processRowsQuery, request) ?? null,
      'processes.list': async (request) => {
        const listed = (await fleet.ask(processListQuery, request)).flat();
        const byHost = new Map(listed.map((node) => [node.host, node]));
        return request.hosts.map((host) => byHost.get(host) ?? { host, processes: [], containers: [] });
      },
      'processes.detail': ({ id }) => {
        const identity = parseProcessId(id);
        return (identity && fleet.nodeOf(identity)?.ask(processDetailQuery, id)) ?? null;
      },
      'processes.users': async (input) => rankUsers((await fleet.ask(usersQuery, input)).flat()),
      'processes.search': async (request) => pageOf(await fleet.ask(searchQuery, request), request),
    },
  };
}
