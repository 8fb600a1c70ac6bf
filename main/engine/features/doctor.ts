import type { doctorRoutes } from '../../../shared/contract/doctor';
import { examineFleet } from '../../doctor/examine-fleet';
import { checkOpenPolicy } from '../../policy/report-problems';
import type { Feature, FeatureContext } from '../feature';

export function doctorFeature(context: FeatureContext): Feature<typeof doctorRoutes> {
  const { fleet, clock } = context;
  return {
    handlers: {
      'doctor.run': async ({ hosts }) => ({
        ...(await examineFleet(fleet, hosts, () => checkOpenPolicy(context))),
        checkedAt: clock.now(),
      }),
    },
  };
}
