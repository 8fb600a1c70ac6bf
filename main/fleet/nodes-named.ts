import { InputError } from '../../shared/errors';
import { listsNode, shortHostName } from '../config/inventory/host-match';
import type { Fleet, FleetNode } from './fleet';

/** Gives a look-up of the nodes that a name stands for: the inventory's own if it is one, else as in any host list. */
export function nodesByName(fleet: Fleet): (name: string) => FleetNode[] {
  let byLabel: Map<string, Set<FleetNode>> | undefined;
  return (name) => {
    const exact = fleet.nodes.get(name);
    if (exact) return [exact];
    byLabel ??= indexOf(fleet);
    const list = new Set([name]);
    const found = [...(byLabel.get(shortHostName(name)) ?? [])].filter(({ names }) => listsNode(list, names));
    const listed = found.filter(({ host, aliases }) => listsNode(list, [host.name, ...aliases]));
    return listed.length > 0 ? listed : found;
  };
}

function indexOf(fleet: Fleet): Map<string, Set<FleetNode>> {
  const index = new Map<string, Set<FleetNode>>();
  for (const node of fleet.nodes.values()) {
    for (const label of node.names.map(shortHostName))
      index.set(label, (index.get(label) ?? new Set<FleetNode>()).add(node));
  }
  return index;
}

/** Each node once. A name that fits several is refused, unless the request is to `protect` them. */
export function nodesNamed(
  fleet: Fleet,
  names: readonly string[],
  purpose: 'act' | 'protect' = 'act',
): FleetNode[] {
  const lookUp = nodesByName(fleet);
  const nodes = names.flatMap((name) => {
    const found = lookUp(name);
    if (found.length === 0) throw new InputError(`${name} is not one of this cluster's nodes`);
    if (found.length === 1 || purpose === 'protect') return found;
    throw new InputError(
      `${name} could be any of ${found
        .slice(0, 5)
        .map(({ host }) => host.name)
        .join(', ')}`,
    );
  });
  return [...new Set(nodes)];
}
