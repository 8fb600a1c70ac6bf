import pLimit from 'p-limit';
import type { limitsRoutes } from '../../../shared/contract/limits';
import { enforcerOf } from '../../act/enforce/enforcer';
import { makeUpLimit } from '../../act/enforce/limits/made-up';
import type { ClusterContext, Feature } from '../../cluster/context';

const NODES_AT_ONCE = 16;

export function limitsFeature(context: ClusterContext): Feature<typeof limitsRoutes> {
  let madeUp: Promise<void> | undefined;
  const { actions, limits, escalation } = enforcerOf(context);
  const { clock, cluster, services, lifetime, readOnly } = context;
  const isAttended = (): boolean =>
    (lifetime === 'standing' && !readOnly) ||
    services.others().some((other) => other.cluster === cluster.id && !other.readOnly);
  return {
    handlers: {
      'limits.list': async ({ user }) => {
        if (cluster.simulated && !readOnly && user === undefined)
          await (madeUp ??= makeUpLimit(actions, limits));
        return { limits: limits.list(user), standings: escalation.standings(user), attended: isAttended() };
      },
      'limits.plan': async ({ user, hosts, cpuPercent = null, memoryBytes = null }) =>
        pLimit(NODES_AT_ONCE).map(await limits.nodesFor(user, hosts), (node) =>
          limits.plan(node, user, { cpuPercent, memoryBytes }),
        ),
      'limits.set': async (request, { operator }) => {
        const { user, hosts, cpuPercent = null, memoryBytes = null, seconds } = request;
        const order = {
          user,
          caps: { cpuPercent, memoryBytes },
          until: Math.round(clock.now() + 1000 * seconds),
          operator,
          reason: request.reason ?? 'An administrator has set this limit',
          automatic: false,
        };
        return pLimit(NODES_AT_ONCE).map(await limits.nodesFor(user, hosts), (node) =>
          limits.impose({ ...order, node }),
        );
      },
      'limits.lift': (which, { operator }) => limits.lift(which, operator),
      'limits.forgive': ({ user }, { operator }) => escalation.forgive(user, operator),
      'limits.reconcile': () => limits.keeper.pass().then(() => null),
    },
  };
}
