import type { roguesRoutes } from '../../../shared/contract/rogues';
import { enforcerOf } from '../../act/enforce/enforcer';
import type { Feature, ClusterContext } from '../../cluster/context';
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
  return {
    handlers: {
      'rogues.inbox': (input) => inboxOf(fleet.nodes.values(), ofInbox, input),
      'rogues.trees': (input) => inboxTreesOf(fleet.nodes.values(), ofInbox, input),
      'rogues.heldBack': () =>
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
      'rogues.snoozes': () => snoozes.active(),
      'rogues.snooze': (input, { operator }) => snoozes.add(input, operator),
      'rogues.unsnooze': ({ id }, { operator }) => {
        snoozes.remove(id, operator);
        return null;
      },
    },
  };
}
