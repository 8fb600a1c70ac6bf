import type { doctorRoutes } from '../../../shared/contract/doctor';
import { examineLimits } from '../../act/enforce/limits/examine';
import type { Feature, ClusterContext } from '../../cluster/context';
import { checkOpenPolicy } from '../../cluster/policy-check/report-problems';
import { examineFleet } from '../../report/doctor/examine-fleet';

export function doctorFeature(context: ClusterContext): Feature<typeof doctorRoutes> {
  const { fleet, clock } = context;
  return {
    handlers: {
      'doctor.run': async ({ hosts }) => ({
        ...(await examineFleet(
          fleet,
          hosts,
          () => checkOpenPolicy(context),
          (node) => examineLimits(fleet, node),
        )),
        checkedAt: clock.now(),
      }),
    },
  };
}
