import type { leftoversRoutes } from '../../../shared/contract/leftovers';
import type { ClusterContext, Feature } from '../../cluster/context';
import { Leftovers } from '../../report/leftovers/leftovers';

export function leftoversFeature(context: ClusterContext): Feature<typeof leftoversRoutes> {
  const leftovers = new Leftovers(context);
  return { handlers: { 'leftovers.list': (input) => leftovers.list(input) }, close: () => leftovers.close() };
}
