import type { doctorRoutes } from '../../../shared/contract/doctor';
import type { Feature, FeatureContext } from '../feature';

export function doctorFeature(_context: FeatureContext): Feature<typeof doctorRoutes> {
  return { handlers: {} };
}
