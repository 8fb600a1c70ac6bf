import type { clusterRoutes } from '../../../shared/contract';
import type { HandlersOf, Route } from '../../../shared/contract/route';
import type { Feature, ClusterContext } from '../../cluster/context';
import { dashboardFeature } from './dashboard';
import { doctorFeature } from './doctor';
import { enforcementFeature } from './enforcement';
import { epilogFeature } from './epilog';
import { fleetFeature } from './fleet';
import { historyFeature } from './history';
import { leftoversFeature } from './leftovers';
import { limitsFeature } from './limits';
import { ownFeature } from './own';
import { noticesFeature } from './notices';
import { policyFeature } from './policy';
import { processesFeature } from './processes';
import { reapFeature } from './reap';
import { roguesFeature } from './rogues';

export interface Features extends Required<Pick<Feature<never>, 'refused'>> {
  handlers: HandlersOf<typeof clusterRoutes>;
  close(): Promise<void>;
}

export function startFeatures(context: ClusterContext): Features {
  const started: Pick<Feature<never>, 'close' | 'refused'>[] = [];
  const close = async (): Promise<void> => {
    for (const feature of started.toReversed()) await feature.close?.();
  };
  function start<Routes extends Record<string, Route>>(
    create: (context: ClusterContext) => Feature<Routes>,
  ): HandlersOf<Routes> {
    const feature = create(context);
    started.push(feature);
    return feature.handlers;
  }
  try {
    const handlers = {
      ...start(fleetFeature),
      // It closes after the features that act, so as to tell of their last acts.
      ...start(noticesFeature),
      ...start(policyFeature),
      ...start(processesFeature),
      ...start(roguesFeature),
      ...start(doctorFeature),
      ...start(historyFeature),
      ...start(dashboardFeature),
      ...start(leftoversFeature),
      ...start(reapFeature),
      ...start(limitsFeature),
      ...start(enforcementFeature),
      ...start(epilogFeature),
    };
    const refused: Features['refused'] = (...refusal) =>
      started.forEach((feature) => feature.refused?.(...refusal));
    return { handlers: { ...handlers, ...start(() => ownFeature(context, handlers)) }, refused, close };
  } catch (error) {
    void close();
    throw error;
  }
}
