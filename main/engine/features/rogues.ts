import type { roguesRoutes } from '../../../shared/contract/rogues';
import type { Feature, FeatureContext } from '../feature';

export function roguesFeature(_context: FeatureContext): Feature<typeof roguesRoutes> {
  return { handlers: {} };
}
