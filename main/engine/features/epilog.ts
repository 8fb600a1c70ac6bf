import type { epilogRoutes } from '../../../shared/contract/epilog';
import { enforcerOf } from '../../act/enforce/enforcer';
import { Epilogs } from '../../act/epilog/epilogs';
import type { ClusterContext, Feature } from '../../cluster/context';

export function epilogFeature(context: ClusterContext): Feature<typeof epilogRoutes> {
  const epilogs = new Epilogs(enforcerOf(context));
  return { handlers: { 'epilog.run': (request, { operator }) => epilogs.run(request, operator) } };
}
