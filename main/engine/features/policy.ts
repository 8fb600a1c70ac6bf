import type { policyRoutes } from '../../../shared/contract/policy';
import type { Feature, FeatureContext } from '../feature';

export function policyFeature(_context: FeatureContext): Feature<typeof policyRoutes> {
  return { handlers: {} };
}
