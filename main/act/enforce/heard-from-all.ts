import type { Fleet, FleetNode } from '../../fleet/fleet';
import type { Process } from '../../node/model/snapshot';
import type { RogueTracker } from './rogue-tracker';

export type RogueTest = (node: FleetNode, rogue: Process) => boolean;

/** The breaker must have heard from every live node since a rogue showed, before that rogue is acted on. */
export function heardFromAllSince(fleet: Fleet, tracker: RogueTracker): RogueTest {
  let heardAt = Infinity;
  for (const { state, snapshot } of fleet.nodes.values())
    if (state === 'live') heardAt = Math.min(heardAt, snapshot?.requestedAt ?? 0);
  return (node, rogue) => (tracker.rogueSince(node, rogue) ?? Infinity) + 2 * fleet.intervalMs <= heardAt;
}
