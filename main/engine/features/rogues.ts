import type { roguesRoutes } from '../../../shared/contract/rogues';
import { enforcerOf } from '../../act/enforce/enforcer';
import type { Feature, ClusterContext } from '../../cluster/context';
import { withProcesses } from '../../fleet/fleet';
import { outsideJobsIn } from '../../fleet/outside-jobs';
import { inboxOf, inboxTreesOf, type InboxProtections } from '../../report/views/rogue-inbox';
import { heldBackBy } from '../../rules/gate';

export function roguesFeature(context: ClusterContext): Feature<typeof roguesRoutes> {
  const { fleet } = context;
  const { protections } = enforcerOf(context);
  const { snoozes } = protections;
  const ofInbox: InboxProtections = {
    snoozesOn: (node) => snoozes.on(node),
    on: (node) => protections.on(node),
  };
  const whenShown = <Value>(view: () => Value): Promise<Value> => protections.wanted.update().then(view);
  return {
    handlers: {
      'rogues.inbox': (input) => whenShown(() => inboxOf(fleet.nodes.values(), ofInbox, input)),
      'rogues.trees': (input) => whenShown(() => inboxTreesOf(fleet.nodes.values(), ofInbox, input)),
      'rogues.heldBack': () =>
        whenShown(() =>
          Object.fromEntries(
            [...fleet.nodes.values()].flatMap((node) => {
              if (node.rogues.length === 0) return [];
              const protectionsOf = protections.on(node);
              return node.rogues.flatMap((rogue) => {
                const heldBack = heldBackBy(protectionsOf(rogue));
                return heldBack ? [[node.idOf(rogue), heldBack]] : [];
              });
            }),
          ),
        ),
      'rogues.outsideJobs': () => outsideJobsIn(fleet),
      'rogues.snoozes': () => snoozes.active(),
      'rogues.snooze': (input, { operator }) =>
        withProcesses(fleet, input.ids, () => snoozes.add(input, operator)),
      'rogues.unsnooze': ({ id }, { operator }) => {
        snoozes.remove(id, operator);
        return null;
      },
    },
  };
}
