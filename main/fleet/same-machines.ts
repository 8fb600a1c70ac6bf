import type { Host } from '../../shared/host';
import { shortHostName } from '../config/inventory/host-match';
import type { ReconnectingNode } from './watch/reconnecting-node';

/** Lower is better: the link that sees every process, and then the name that the machine gives itself. */
function rankOf({ host, snapshot }: ReconnectingNode): number {
  const isOwnName = shortHostName(host.name) === shortHostName(snapshot?.facts.hostname ?? '');
  return (snapshot?.facts.partlyVisible ? 2 : 0) + (isOwnName ? 0 : 1);
}

/** Finds the names of an inventory that lead to one machine, so that it is watched once. */
export class SameMachines {
  private readonly byBoot = new Map<string, Set<ReconnectingNode>>();
  private readonly boots = new Map<ReconnectingNode, string>();
  private readonly aliases = new Map<string, { host: Host; of: ReconnectingNode }>();

  /** The nodes whose present link is to this boot. */
  booted(bootId: string): ReconnectingNode[] {
    return [...(this.byBoot.get(bootId) ?? [])].filter(({ snapshot }) => snapshot?.facts.bootId === bootId);
  }

  /** For a node's first frame. Gives the node, this or another, that is an alias from now on. */
  join(node: ReconnectingNode, inventory: readonly Host[]): ReconnectingNode | null {
    const bootId = node.snapshot?.facts.bootId ?? '';
    this.dropBoot(node);
    const twin = this.booted(bootId).find((other) => other.sharesProcessesWith(node));
    this.boots.set(node, bootId);
    this.byBoot.set(bootId, (this.byBoot.get(bootId) ?? new Set<ReconnectingNode>()).add(node));
    if (!twin) return null;
    const order = rankOf(node) - rankOf(twin) || inventory.indexOf(node.host) - inventory.indexOf(twin.host);
    const [kept, alias] = order < 0 ? [node, twin] : [twin, node];
    const hosts = [alias.host, ...alias.aliases.flatMap((name) => this.aliases.get(name)?.host ?? [])];
    for (const host of hosts) this.aliases.set(host.name, { host, of: kept });
    kept.aliases = [...kept.aliases, ...hosts.map(({ name }) => name)];
    alias.aliases = [];
    return alias;
  }

  /** Makes a node's aliases hosts of their own again. False if it had none. */
  separate(node: ReconnectingNode): boolean {
    const names = node.aliases.splice(0);
    for (const name of names) this.aliases.delete(name);
    return names.length > 0;
  }

  forget(node: ReconnectingNode): void {
    this.dropBoot(node);
    this.separate(node);
  }

  /** An alias lasts while the inventory gives both names as it did. */
  withoutAliases(hosts: readonly Host[], isUnchanged: (a: Host, b: Host) => boolean): readonly Host[] {
    if (this.aliases.size === 0) return hosts;
    const listed = new Map(hosts.map((host) => [host.name, host]));
    const isListed = (host: Host): boolean =>
      isUnchanged(host, listed.get(host.name) ?? { ...host, name: '' });
    for (const { host, of } of this.aliases.values())
      if (!isListed(host) || !isListed(of.host)) this.separate(of);
    return hosts.filter(({ name }) => !this.aliases.has(name));
  }

  private dropBoot(node: ReconnectingNode): void {
    const bootId = this.boots.get(node) ?? '';
    this.boots.delete(node);
    if (this.byBoot.get(bootId)?.delete(node) && this.byBoot.get(bootId)?.size === 0)
      this.byBoot.delete(bootId);
  }
}
