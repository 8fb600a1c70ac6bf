import type { Host } from '../../../shared/host';
import { shortHostName } from '../../config/inventory/host-match';
import type { Introduction } from '../shard/protocol';
import type { PublishedNode } from './published-node';

/** Lower is better: the link that sees every process, and then the name that the machine gives itself. */
function rankOf({ host, boot }: PublishedNode): number {
  const isOwnName = shortHostName(host.name) === shortHostName(boot?.facts.hostname ?? '');
  return (boot?.facts.partlyVisible ? 2 : 0) + (isOwnName ? 0 : 1);
}

async function seeOneCollector(nodes: PublishedNode[], pids: number[]): Promise<boolean> {
  const [mine, theirs] = await Promise.all(
    nodes.map((node) => node.call((shard) => shard.startTicksOf(node.id, pids)).catch(() => [])),
  );
  return mine?.some((started, index) => started !== null && started === theirs?.[index]) ?? false;
}

/** Finds the names of an inventory that lead to one machine, so that it is watched once. */
export class SameMachines {
  private readonly byBoot = new Map<string, Set<PublishedNode>>();
  private readonly boots = new Map<PublishedNode, { id: string; collectorPid: number }>();
  private readonly aliases = new Map<string, { host: Host; of: PublishedNode }>();

  /** The nodes whose present link is to this boot. */
  booted(bootId: string): PublishedNode[] {
    return [...(this.byBoot.get(bootId) ?? [])].filter(({ snapshot }) => snapshot?.facts.bootId === bootId);
  }

  /** For a link's first frame. Gives the node whose link ends on the same machine. Clones and containers differ. */
  async findTwin(node: PublishedNode, { facts, collectorPid }: Introduction): Promise<PublishedNode | null> {
    this.dropBoot(node);
    const others = [...(this.byBoot.get(facts.bootId) ?? [])];
    this.boots.set(node, { id: facts.bootId, collectorPid });
    this.byBoot.set(facts.bootId, (this.byBoot.get(facts.bootId) ?? new Set<PublishedNode>()).add(node));
    for (const other of others.filter(({ boot }) => boot?.facts.hostname === facts.hostname)) {
      const theirs = this.boots.get(other)?.collectorPid ?? collectorPid;
      if (theirs !== collectorPid && (await seeOneCollector([node, other], [collectorPid, theirs])))
        return other;
    }
    return null;
  }

  /** Gives the one that is an alias from now on. */
  join(node: PublishedNode, twin: PublishedNode, inventory: readonly Host[]): PublishedNode {
    const order = rankOf(node) - rankOf(twin) || inventory.indexOf(node.host) - inventory.indexOf(twin.host);
    const [kept, alias] = order < 0 ? [node, twin] : [twin, node];
    const hosts = [alias.host, ...alias.aliases.flatMap((name) => this.aliases.get(name)?.host ?? [])];
    for (const host of hosts) this.aliases.set(host.name, { host, of: kept });
    kept.aliases = [...kept.aliases, ...hosts.map(({ name }) => name)];
    alias.aliases = [];
    return alias;
  }

  /** Makes a node's aliases hosts of their own again. False if it had none. */
  private separate(node: PublishedNode): boolean {
    const names = node.aliases.splice(0);
    for (const name of names) this.aliases.delete(name);
    return names.length > 0;
  }

  /** For a node that has gone offline or left. False if it had no alias. */
  forget(node: PublishedNode): boolean {
    this.dropBoot(node);
    return this.separate(node);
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

  private dropBoot(node: PublishedNode): void {
    const bootId = this.boots.get(node)?.id ?? '';
    this.boots.delete(node);
    if (this.byBoot.get(bootId)?.delete(node) && this.byBoot.get(bootId)?.size === 0)
      this.byBoot.delete(bootId);
  }
}
