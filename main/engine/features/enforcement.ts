import type { enforcementRoutes } from '../../../shared/contract/enforcement';
import type { Feature, FeatureContext } from '../feature';

export function enforcementFeature(_context: FeatureContext): Feature<typeof enforcementRoutes> {
  return { handlers: {} };
}
