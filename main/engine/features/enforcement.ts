import type { enforcementRoutes } from '../../../shared/contract/enforcement';
import { enforcerOf } from '../../enforce/enforcer';
import type { Feature, FeatureContext } from '../feature';

export function enforcementFeature(context: FeatureContext): Feature<typeof enforcementRoutes> {
  const enforcer = enforcerOf(context);
  const { breaker, warnings, restraints } = enforcer;
  return {
    handlers: {
      'enforcement.status': () => enforcer.status(),
      'enforcement.resetBreaker': (_input, { operator }) => {
        breaker.reset(operator);
        return null;
      },
      'enforcement.cancelWarning': ({ requestId }, { operator }) => {
        warnings.cancel(requestId, operator);
        return null;
      },
      'enforcement.startMaintenance': ({ hosts, reason }, { operator }) => {
        restraints.startMaintenance(hosts, reason, operator);
        return null;
      },
      'enforcement.endMaintenance': ({ hosts }, { operator }) => {
        restraints.endMaintenance(hosts, operator);
        return null;
      },
    },
    close: () => enforcer.close(),
  };
}
