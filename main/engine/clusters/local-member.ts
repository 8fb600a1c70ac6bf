import { routes } from '../../../shared/contract';
import { enforcerOf } from '../../act/enforce/enforcer';
import type { ServiceEvent } from '../../act/enforce/events';
import type { ClusterContext } from '../../cluster/context';
import { maskerOf } from '../../config/policy/secret-patterns';
import { coverageOf } from '../../report/views/reply-coverage';
import { handle } from '../dispatch';
import type { RunningCluster } from '../open-cluster';
import { maskedReply, searchingMasked } from './mask-for-viewers';
import type { Member } from './member';
import type { Notices } from './notices';

export interface LocalMember extends Member {
  readonly context: ClusterContext;
}

export function localMember(
  running: RunningCluster,
  notices: Notices,
  onEvent: (event: ServiceEvent) => void,
): LocalMember {
  const { saved, context, handlers } = running;
  const { cluster, fleet, readOnly } = context;
  const enforcer = enforcerOf(context);
  enforcer.actions.events.on('event', onEvent);
  return {
    saved,
    context,
    describe: () => ({
      cluster: { ...saved, simulated: cluster.simulated, policyFile: cluster.policyFile },
      readOnly,
      notices: notices.list(),
    }),
    async dispatch(name, input, caller) {
      const isViewer = caller.role === 'viewer';
      const reply = await handle(handlers, name, isViewer ? searchingMasked(input) : input, caller);
      if (!reply.ok || routes[name].effect !== 'query') return reply;
      const value = isViewer ? maskedReply(reply.value, maskerOf(fleet.policy.secretPatterns)) : reply.value;
      return { ...reply, value, coverage: coverageOf(fleet, name, input, context.clock.now()) };
    },
    refused: running.refused,
    get watching() {
      return { nodes: fleet.nodes.size, mode: readOnly ? 'none, as it is read-only' : enforcer.actions.mode };
    },
    observe: (happening) => enforcer.observe(happening),
    siteChanged: () => running.siteChanged(),
    reloadPolicy: () => cluster.reloadPolicy(),
    close: () => running.close(),
  };
}
