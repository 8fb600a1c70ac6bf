import type { reapRoutes } from '../../../shared/contract/reap';
import { enforcerOf } from '../../act/enforce/enforcer';
import { Requests } from '../../act/enforce/requests';
import type { Feature, ClusterContext } from '../../cluster/context';

export function reapFeature(context: ClusterContext): Feature<typeof reapRoutes> {
  const enforcer = enforcerOf(context);
  const { actions, protections, warnings, pauses } = enforcer;
  const requests = new Requests(actions, protections, warnings, pauses);
  return {
    handlers: {
      'reap.plan': (request) => requests.plan(request),
      'reap.run': (request, { operator }) => requests.run(request, operator),
      'reap.await': ({ requestId }) => warnings.awaitDeadline(requestId),
      'reap.lookUp': ({ requestId }) => requests.lookUp(requestId),
      'audit.query': (query, { role }) =>
        actions.auditReader.query({
          ...query,
          ...(role === 'viewer' && { secretPatterns: context.fleet.policy.secretPatterns }),
        }),
      'nodes.drain': ({ hosts, reason }, { operator }) => requests.setDrained(hosts, reason, operator),
      'nodes.resume': ({ hosts }, { operator }) => requests.setDrained(hosts, null, operator),
    },
    refused: (name, input, caller) => actions.recordRefusal(name, input, caller),
    close: () => enforcer.close(),
  };
}
