import type { enforcementRoutes } from '../../../shared/contract/enforcement';
import { enforcerOf } from '../../act/enforce/enforcer';
import { outlookOf } from '../../act/enforce/rule-outlook';
import type { Feature, ClusterContext } from '../../cluster/context';
import { withProcesses } from '../../fleet/fleet';
import { flaggedJobsOf } from './flagged-jobs';

export function enforcementFeature(context: ClusterContext): Feature<typeof enforcementRoutes> {
  const enforcer = enforcerOf(context);
  const { breaker, warnings, protections } = enforcer;
  const jobs = (enforcer.jobRules.source = flaggedJobsOf(context));
  /** What other consoles have stored is found by the machines that they have seen. */
  const act = (work: () => void): null => {
    context.machines.refresh();
    work();
    return null;
  };
  return {
    handlers: {
      'enforcement.status': async () => {
        await protections.wanted.update();
        context.machines.refresh();
        return enforcer.status();
      },
      'enforcement.outlook': () =>
        outlookOf(context.fleet, protections, context.fleet.policy.enforcement.rules, jobs),
      'enforcement.resetBreaker': (_input, { operator }) => act(() => breaker.reset(operator)),
      'enforcement.cancelWarning': (which, { operator }) => act(() => warnings.cancel(which, operator)),
      'enforcement.endReprieve': ({ ids }, { operator }) =>
        withProcesses(context.fleet, ids, () => act(() => protections.reprieves.end(ids, operator))),
      'enforcement.startMaintenance': ({ hosts, reason }, { operator }) => {
        protections.maintenance.start(hosts, reason, operator);
        return null;
      },
      'enforcement.endMaintenance': ({ hosts }, { operator }) =>
        act(() => protections.maintenance.end(hosts, operator)),
    },
    close: () => enforcer.close(),
  };
}
