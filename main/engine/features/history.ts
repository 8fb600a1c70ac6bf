import type { historyRoutes } from '../../../shared/contract/history';
import type { Feature, FeatureContext } from '../feature';

export function historyFeature(_context: FeatureContext): Feature<typeof historyRoutes> {
  return { handlers: {} };
}
