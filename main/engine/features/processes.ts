import type { processesRoutes } from '../../../shared/contract/processes';
import type { Feature, FeatureContext } from '../feature';

export function processesFeature(_context: FeatureContext): Feature<typeof processesRoutes> {
  return { handlers: {} };
}
