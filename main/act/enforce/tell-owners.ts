import type { ReapAction } from '../../../shared/contract/reap';
import { plural } from '../../../shared/format';
import { groupBy } from '../../../shared/group-by';
import { operatorOfRule } from '../../../shared/rule-operator';
import { describeTold } from '../../../shared/told';
import type { GateRequest } from '../../rules/gate';
import type { ReapOrder } from '../reap/execution';
import type { Procedure } from '../reap/procedures';
import type { Actions } from './actions';
import type { Protections } from './protections';
import type { StoredWarning } from './state';
import { fateOf, warningText } from './warning-text';

export interface WarningTerms {
  action: ReapAction;
  seconds: number;
  /** Wall-clock milliseconds. */
  deadline: number;
  request: GateRequest;
}

/** The first half of a graceful request on one node: tells each owner, and stores the deadline. */
export function tellOwners(
  actions: Actions,
  protections: Protections,
  order: ReapOrder,
  terms: WarningTerms,
): Procedure {
  const { id: requestId, operator, scope } = order;
  const { action, seconds, deadline, request } = terms;
  const { fleet, clock } = actions.context;
  const { rules, escalation } = fleet.policy.enforcement;
  const mustReach = [...rules, { name: 'escalation', mustReach: escalation.mustReach }].some(
    (rule) => rule.mustReach && operatorOfRule(rule.name) === operator,
  );
  return async (reap) => {
    const { node, channel, auditWriter } = reap.parts;
    const due = await reap.judge();
    // Taken now, as the link may be gone by the time that the owners have been told.
    const { uptimeSeconds, requestedAt } = node.snapshot ?? {};
    if (uptimeSeconds === undefined || requestedAt === undefined) throw new Error('the link dropped');
    const onNode = protections.on(node);
    const overruledOf = new Map(
      due.map(({ view: { id } }) => {
        const process = fleet.find(id)?.process;
        return [
          id,
          (process ? onNode(process) : []).map(({ key }) => key).filter((key) => request.overruled.has(key)),
        ];
      }),
    );
    for (const [uid, owned] of groupBy(due, ({ view }) => view.uid)) {
      const processes = owned.map(({ view }) => view);
      const members = owned.map(({ member }) => member);
      await auditWriter.intend('warn', members);
      const [told] = await channel.ask(`tell ${uid} ${warningText(processes, action, seconds, deadline)}`);
      const dueUptime = uptimeSeconds + (clock.monotonic() - requestedAt) / 1000 + seconds;
      const common = { requestId, operator, deadline, dueUptime, toldUptime: uptimeSeconds, action };
      const [reached = 0, found = 0] = told?.key.split(':').map(Number) ?? [];
      // A message that comes at the last moment leaves its reader no time.
      const reachBy = mustReach && reached === 0 ? Math.round(deadline - seconds * 500) : undefined;
      actions.state.put(
        'warning',
        processes.map(({ id: processId, host, pid, user, args, reason }): [string, StoredWarning] => [
          `${requestId} ${processId}`,
          {
            ...common,
            processId,
            host,
            pid,
            user,
            args,
            reason,
            override: scope.overrides(processId),
            automatic: request.by === 'rule',
            overruled: overruledOf.get(processId),
            reachBy,
          },
        ]),
      );
      actions.events.emit('warned', common, processes);
      const detail = describeTold(reached, found);
      for (const member of members) auditWriter.settle(member, 'warned', detail);
      // From the next await on it can be cancelled or withdrawn, and the log must tell that in order.
      auditWriter.flush();
      const { host, user } = owned[0].view;
      const time = new Date(deadline).toISOString();
      const message = `${plural(owned.length, 'process')} of ${user} on ${host} will be ${fateOf(action)} at ${time}; ${detail}`;
      actions.announce({ event: 'warning', message, requestId, host, user, deadline: time, processes });
    }
  };
}
