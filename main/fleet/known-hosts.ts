import { listsNode, shortHostName } from '../config/inventory/host-match';
import type { Fleet, FleetNode } from './fleet';

type Source = Pick<Fleet, 'events' | 'nodes' | 'schedulers'>;

/** The names of a cluster's nodes. Its schedulers also know those that are not among the targets. */
class KnownHosts {
  private readonly byShortName = new Map<string, Set<string>>();
  private nodes: Source['nodes'] | null = null;
  private hasNewAnswer = true;

  constructor(private readonly fleet: Source) {
    fleet.events.on('state', (node: FleetNode) => this.add(node.names));
    fleet.events.on('schedulerAnswer', () => (this.hasNewAnswer = true));
    fleet.events.on('removed', () => (this.nodes = null));
  }

  has(name: string): boolean {
    const { nodes, schedulers } = this.fleet;
    if (nodes !== this.nodes) {
      this.byShortName.clear();
      [this.nodes, this.hasNewAnswer] = [nodes, true];
      for (const node of nodes.values()) this.add(node.names);
    }
    if (this.hasNewAnswer)
      for (const view of schedulers.views()) this.add(view.nodes.map((node) => node.name));
    this.hasNewAnswer = false;
    const alike = this.byShortName.get(shortHostName(name));
    return alike !== undefined && listsNode(new Set([name]), [...alike]);
  }

  private add(names: readonly string[]): void {
    for (const name of names) {
      const short = shortHostName(name);
      this.byShortName.set(short, (this.byShortName.get(short) ?? new Set<string>()).add(name));
    }
  }
}

const known = new WeakMap<Source, KnownHosts>();

export function isKnownHost(fleet: Source, name: string): boolean {
  const hosts = known.get(fleet) ?? new KnownHosts(fleet);
  known.set(fleet, hosts);
  return hosts.has(name);
}
