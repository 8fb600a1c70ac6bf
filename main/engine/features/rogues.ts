import type { roguesRoutes } from '../../../shared/contract/rogues';
import { inboxOf, inboxTreesOf } from '../../views/rogue-inbox';
import { Snoozes } from '../../views/rogue-snoozes';
import type { Feature, FeatureContext } from '../feature';

export function roguesFeature({ fleet, home, cluster, clock }: FeatureContext): Feature<typeof roguesRoutes> {
  const snoozes = new Snoozes(home, cluster.id, clock);
  return {
    handlers: {
      'rogues.inbox': (input) => inboxOf(fleet.nodes.values(), snoozes.active(), input),
      'rogues.trees': (input) => inboxTreesOf(fleet.nodes.values(), snoozes.active(), input),
      'rogues.snoozes': () => snoozes.active(),
      'rogues.snooze': (input, { operator }) => snoozes.add({ ...input, operator }),
      'rogues.unsnooze': ({ id }) => {
        snoozes.remove(id);
        return null;
      },
    },
    close: () => snoozes.close(),
  };
}
