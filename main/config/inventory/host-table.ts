import { InputError } from '../../../shared/errors';
import type { Host } from '../../../shared/host';
import { expandPattern } from '../../../shared/hosts/host-pattern';
import { expandHostList } from '../../../shared/hosts/hostlist';
import { checkHostCount, checkMentions, quoted } from '../../../shared/hosts/limits';
import { expandEndpoints, type Endpoint } from './endpoint';
import { checkAddress, checkGroup, checkName, checkUser } from './host-fields';

export const SSH_PORT = 22;

type Entry = Pick<Host, 'name'> & Partial<Omit<Host, 'groups'>> & { groups?: Iterable<string> };

/** The one way into an inventory for every format: it checks each field, merges repeats and keeps the limits. */
export class HostTable {
  readonly #hosts = new Map<string, Host>();
  readonly #excluded = new Set<string>();
  #mentions = 0;

  /** Counts work that grows with the number of hosts, so that no file can ask for an endless amount. */
  spend(mentions: number): void {
    checkMentions((this.#mentions += mentions));
  }

  names(list: string, expandTerm: (term: string) => readonly string[] = expandPattern): string[] {
    return expandHostList(list, (term) => {
      const names = expandTerm(term);
      this.spend(names.length);
      return names;
    });
  }

  /** Like `names`, where a term may have a user and a port. Its operators compare names alone. */
  endpoints(list: string): Endpoint[] {
    const all: Endpoint[][] = [];
    const kept = new Set(
      this.names(list, (term) => {
        const endpoints = expandEndpoints(term);
        all.push(endpoints);
        return endpoints.map((endpoint) => checkName(endpoint.name));
      }),
    );
    if (kept.size === 0 && all.length > 0) throw new InputError(`${quoted(list)} leaves no hosts`);
    return all.flat().filter((endpoint) => kept.has(endpoint.name));
  }

  add(entry: Entry): void {
    const { name, address = name, port = null, user = null, identityFile = null, groups = [] } = entry;
    const key = `${checkName(name).toLowerCase()}:${port ?? SSH_PORT}`;
    checkAddress(address);
    if (user !== null) checkUser(user);
    const host: Host = this.#hosts.get(key) ?? { name, address, port, user, identityFile, groups: [] };
    if (address !== name && address !== host.address) {
      if (host.address !== host.name)
        throw new InputError(`${name} has two addresses, ${host.address} and ${address}`);
      host.address = address;
    }
    host.port ??= port;
    host.user ??= user;
    host.identityFile ??= identityFile;
    if (entry.jumps) host.jumps ??= entry.jumps;
    if (entry.hint) host.hint ??= entry.hint;
    for (const group of groups) {
      this.spend(1);
      host.groups.push(checkGroup(group));
    }
    checkHostCount(this.#hosts.set(key, host).size);
  }

  exclude(name: string): void {
    this.#excluded.add(name.toLowerCase());
  }

  /** In the order of first mention. Where one name has several ports, each is a host called `name:port`. */
  hosts(): Host[] {
    const kept = [...this.#hosts.values()].filter((host) => !this.#excluded.has(host.name.toLowerCase()));
    const uses = new Map<string, number>();
    for (const { name } of kept) uses.set(name, (uses.get(name) ?? 0) + 1);
    return kept.map((host) => ({
      ...host,
      name: host.port === null || uses.get(host.name) === 1 ? host.name : `${host.name}:${host.port}`,
      groups: [...new Set(host.groups)].sort(),
    }));
  }
}
