import { isIP } from 'node:net';
import type { Host } from '../../shared/host';
import type { AnsweredNode } from './adapter';

/** Names that many machines share, and so identify none. */
const ANONYMOUS = /^(?:localhost(?:\..*)?|127\..*|::1)$/;

function shortName(name: string): string {
  return isIP(name) ? name : name.replace(/\..*/, '');
}

function file<Value>(index: Map<string, Set<Value>>, key: string, value: Value): void {
  index.set(key, (index.get(key) ?? new Set<Value>()).add(value));
}

/** Pairs the nodes of one answer with the inventory's hosts. */
export class NodeNames {
  private readonly byName = new Map<string, Set<AnsweredNode>>();
  private readonly byShortName = new Map<string, Set<AnsweredNode>>();
  private readonly byPolicy = new Map<string, Set<AnsweredNode>>();
  private readonly nodesByHost = new Map<string, AnsweredNode[]>();
  private readonly hostsByNode = new Map<string, Set<string>>();

  constructor(nodes: readonly AnsweredNode[], policyNames: Readonly<Record<string, string>>) {
    for (const node of nodes) {
      if (Object.hasOwn(policyNames, node.name)) {
        file(this.byPolicy, policyNames[node.name] ?? '', node);
        continue;
      }
      const names = [node.name, ...node.otherNames.filter((name) => !ANONYMOUS.test(name))];
      for (const name of names.map((each) => each.toLowerCase())) {
        file(this.byName, name, node);
        if (shortName(name) !== name) file(this.byShortName, shortName(name), node);
      }
    }
  }

  /** `hostname` is what the machine calls itself, once known. Returns the hosts whose pairing may have changed. */
  pair(host: Host, hostname: string | undefined): string[] {
    const before = this.nodesOf(host.name);
    const after = this.find(host, hostname);
    for (const node of before) this.hostsByNode.get(node.name)?.delete(host.name);
    for (const node of after) file(this.hostsByNode, node.name, host.name);
    this.nodesByHost.set(host.name, after);
    return [host.name, ...[...before, ...after].flatMap((node) => this.hostsOf(node.name))];
  }

  /** More than one where a machine runs several of the scheduler's agents. */
  nodesOf(host: string): AnsweredNode[] {
    return this.nodesByHost.get(host) ?? [];
  }

  hostsOf(node: string): string[] {
    return [...(this.hostsByNode.get(node) ?? [])];
  }

  /** The machine's own name goes first, since an SSH alias can be any other node's name. */
  private find(host: Host, hostname: string | undefined): AnsweredNode[] {
    const chosen = this.byPolicy.get(host.name);
    if (chosen) return [...chosen];
    for (const given of [hostname, host.name, host.address]) {
      if (given === undefined) continue;
      const name = given.toLowerCase();
      const found = this.byName.get(name) ?? this.byName.get(shortName(name));
      if (found) return [...found];
      const [only, ...others] = this.byShortName.get(name) ?? [];
      if (only && others.length === 0) return [only];
    }
    return [];
  }
}
