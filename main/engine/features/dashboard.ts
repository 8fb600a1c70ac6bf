import type { dashboardRoutes } from '../../../shared/contract/dashboard';
import type { Feature, FeatureContext } from '../feature';

export function dashboardFeature(_context: FeatureContext): Feature<typeof dashboardRoutes> {
  return { handlers: {} };
}
