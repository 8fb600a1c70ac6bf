import type { reapRoutes } from '../../../shared/contract/reap';
import type { AuditQueryApi } from '../../act/audit/serve-queries';
import { enforcerOf } from '../../act/enforce/enforcer';
import { Requests } from '../../act/enforce/requests';
import { HelperThread } from '../../base/helper-thread';
import type { Feature, ClusterContext } from '../../cluster/context';

export function reapFeature(context: ClusterContext): Feature<typeof reapRoutes> {
  const enforcer = enforcerOf(context);
  const { actions, protections, warnings, pauses } = enforcer;
  const requests = new Requests(actions, protections, warnings, pauses);
  const auditReader = new HelperThread<AuditQueryApi>({
    purpose: 'reads the audit log',
    start: () => context.startThread('audit'),
    listener: {},
  });
  return {
    handlers: {
      'reap.plan': (request) => requests.plan(request),
      'reap.run': (request, { operator }) => requests.run(request, operator),
      'reap.await': ({ requestId }) => warnings.awaitDeadline(requestId),
      'audit.query': async (query) => {
        const path = actions.audit.currentPath();
        if (path === null) return { entries: [], next: null };
        const simulated = query.cluster === undefined ? context.cluster.simulated : undefined;
        const { page, damage } = await auditReader.remote.query(path, { simulated, ...query });
        if (damage !== null) context.notify('audit-damaged', damage);
        return page;
      },
      'nodes.drain': ({ hosts, reason }, { operator }) => requests.setDrained(hosts, reason, operator),
      'nodes.resume': ({ hosts }, { operator }) => requests.setDrained(hosts, null, operator),
    },
    refused: (name, input, { operator }) => actions.recordRefusal(name, input, operator),
    close: () => auditReader.close().finally(() => enforcer.close()),
  };
}
