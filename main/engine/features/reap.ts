import type { reapRoutes } from '../../../shared/contract/reap';
import { enforcerOf } from '../../enforce/enforcer';
import { Requests } from '../../enforce/requests';
import type { Feature, FeatureContext } from '../feature';

export function reapFeature(context: FeatureContext): Feature<typeof reapRoutes> {
  const enforcer = enforcerOf(context);
  const { desk, protections, warnings, pauses } = enforcer;
  const requests = new Requests(desk, protections, warnings, pauses);
  return {
    handlers: {
      'reap.plan': (request) => requests.plan(request),
      'reap.run': (request, { operator }) => requests.run(request, operator),
      'reap.await': ({ requestId }) => warnings.awaitDeadline(requestId),
      'audit.query': (query) =>
        desk.audit.query(
          { simulated: query.cluster === undefined ? context.cluster.simulated : undefined, ...query },
          (message) => context.notify('audit-damaged', message),
        ),
      'nodes.drain': ({ hosts, reason }, { operator }) => requests.setDrained(hosts, reason, operator),
      'nodes.resume': ({ hosts }, { operator }) => requests.setDrained(hosts, null, operator),
    },
    refused: (name, input, { operator }) => desk.recordRefusal(name, input, operator),
    close: () => enforcer.close(),
  };
}
