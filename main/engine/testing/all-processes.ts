import type { Fleet, FleetNode } from '../../fleet/fleet';

/** For a test that looks at any process: from now on, every node's snapshot holds all of them. */
export function showAllProcesses<Shown extends Fleet>(fleet: Shown): Shown {
  const held = new WeakSet<FleetNode>();
  const hold = (node: FleetNode) => {
    if (!held.has(node)) void node.withAllProcesses(() => new Promise(() => {}));
    held.add(node);
  };
  fleet.nodes.forEach(hold);
  fleet.events.on('state', hold);
  return fleet;
}
