import type { doctorRoutes } from '../../../shared/contract/doctor';
import { examineFleet } from '../../doctor/examine-fleet';
import type { Feature, FeatureContext } from '../feature';

export function doctorFeature({ fleet, clock }: FeatureContext): Feature<typeof doctorRoutes> {
  return {
    handlers: {
      'doctor.run': async ({ hosts }) => ({ ...(await examineFleet(fleet, hosts)), checkedAt: clock.now() }),
    },
  };
}
