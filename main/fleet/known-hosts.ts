import { listsNode, shortHostName } from '../config/inventory/host-match';

/** The names of a cluster's nodes. Its schedulers also know those that are not among the targets. */
export class KnownHosts {
  readonly names = new Set<string>();
  private readonly byShortName = new Map<string, string[]>();

  constructor(names: Iterable<string> = []) {
    this.add(names);
  }

  add(names: Iterable<string>): void {
    for (const name of names) {
      if (this.names.has(name)) continue;
      this.names.add(name);
      const short = shortHostName(name);
      if (!this.byShortName.get(short)?.push(name)) this.byShortName.set(short, [name]);
    }
  }

  has(name: string): boolean {
    return listsNode(new Set([name]), this.byShortName.get(shortHostName(name)) ?? []);
  }
}
