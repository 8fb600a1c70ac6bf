import type { reapRoutes } from '../../../shared/contract/reap';
import type { Feature, FeatureContext } from '../feature';

export function reapFeature(_context: FeatureContext): Feature<typeof reapRoutes> {
  return { handlers: {} };
}
