import { isDeepStrictEqual } from 'node:util';
import type { Host } from '../../../shared/host';
import type { Access } from '../../config/site/cluster-identity';
import type { Fleet, FleetNode } from '../../fleet/fleet';
import type { BootTimes } from '../../node/model/snapshot';
import {
  bootOf,
  type Likeness,
  likenessOf,
  type Machine,
  MachineIndex,
  machineNamed,
  machineOf,
} from './machine';
import { MachineStore, type StoredMachine } from './machine-store';

export interface OtherCluster extends Access {
  /** Its inventory, which stands in for the machines that it has yet to see. */
  hosts: readonly Host[];
}

/** `covers`: the node is one of that cluster's. Otherwise it only may be, for the reason given. */
export type Coverage = 'covers' | Exclude<Likeness, 'same'>;

/** Something stored under a cluster's name for a node. */
export interface Located {
  cluster: string;
  host: string;
}

const RENEW_MS = 300_000;
const isSimulated = (cluster: string): boolean => cluster.startsWith('demo-');

/** Relates the nodes of the open cluster to those of the data folder's other clusters. */
export class Machines {
  private readonly store: MachineStore;
  private own: Map<string, Machine> | null = null;
  /** The names whose boots this console has written down itself. */
  private readonly savedBoots = new Set<string>();
  private others = new Map<string, OtherCluster>();
  private stored = new Map<string, Map<string, Machine>>();
  private index = new MachineIndex<StoredMachine>([]);
  private storeVersion: string | null = null;
  /** Rises whenever an answer of this class may change for a node that has not. */
  revision = 0;

  constructor(
    home: string,
    private readonly access: Access,
  ) {
    this.store = new MachineStore(home);
  }

  /** A simulated cluster shares nothing with any other. */
  mayShareWith(cluster: string): boolean {
    return cluster === this.access.id || !(isSimulated(cluster) || isSimulated(this.access.id));
  }

  setOtherClusters(clusters: readonly OtherCluster[]): void {
    const others = new Map(clusters.map((cluster) => [cluster.id, cluster]));
    if (isDeepStrictEqual(others, this.others)) return;
    this.others = others;
    this.storeVersion = null;
  }

  /** Picks up what other consoles have seen. Throws if that cannot be read. */
  refresh(): void {
    if (isSimulated(this.access.id)) return;
    const version = this.store.file.version();
    if (version === this.storeVersion) return;
    this.own ??= new Map(this.store.read('=', this.access.id).map(({ name, machine }) => [name, machine]));
    const listed = [...this.others.values()].flatMap(({ id, hosts }) =>
      hosts.map((host) => ({ cluster: id, name: host.name, machine: machineOf(host, null) })),
    );
    this.stored = new Map();
    for (const { cluster, name, machine } of [...listed, ...this.store.read('!=', this.access.id)]) {
      this.stored.set(cluster, (this.stored.get(cluster) ?? new Map<string, Machine>()).set(name, machine));
    }
    this.index = new MachineIndex(
      [...this.stored].flatMap(([cluster, all]) =>
        [...all].map(([name, machine]) => ({ cluster, name, machine })),
      ),
    );
    this.storeVersion = version;
    this.revision++;
  }

  /** As it is now, or else as it was last seen. */
  of({ host, snapshot, aliases }: FleetNode): Machine {
    const machine = machineOf(host, snapshot ? bootOf(snapshot) : (this.own?.get(host.name)?.boot ?? null));
    return { ...machine, names: [...machine.names, ...aliases] };
  }

  namesElsewhere(snapshot: BootTimes): string[] {
    const { hostname } = snapshot.facts;
    if (this.stored.size === 0) return [];
    return this.index
      .like({ ...machineNamed(hostname), boot: bootOf(snapshot) })
      .flatMap(({ name, machine }) => (machine.boot?.hostname === hostname ? [name] : []));
  }

  /** The other clusters that have this node, or may have. */
  clustersOf(node: FleetNode): Map<string, Coverage> {
    const found = new Map<string, Coverage>();
    if (this.stored.size === 0) return found;
    const mine = this.of(node);
    for (const { cluster, machine, likeness } of this.index.like(mine)) {
      const covers =
        likeness === 'same' || (likeness === 'same-name' && this.leadsTo(mine, cluster, machine));
      if (found.get(cluster) !== 'covers') found.set(cluster, covers ? 'covers' : likeness);
    }
    return found;
  }

  /** The nodes that are another cluster's too. One that is still connecting is not known to be. */
  sharedWith(cluster: string, fleet: Fleet): FleetNode[] {
    const nodes = [...fleet.nodes.values()];
    if (cluster === this.access.id) return nodes;
    if (!this.stored.has(cluster)) return [];
    return nodes.filter(
      (node) => node.state !== 'connecting' && this.clustersOf(node).get(cluster) === 'covers',
    );
  }

  /** Whether the open cluster is another spelling of a cluster, or of a part of it. */
  isPartOf(cluster: string, fleet: Fleet): boolean {
    return this.sharedWith(cluster, fleet).length === fleet.nodes.size;
  }

  /** Whether a cluster has seen this very boot of the node since a moment. */
  wasSeenBy(cluster: string, node: FleetNode, since: number): boolean {
    return this.index
      .like(this.of(node))
      .some(
        (entry) =>
          entry.cluster === cluster &&
          entry.likeness === 'same' &&
          (entry.machine.boot?.seenAt ?? 0) >= since,
      );
  }

  /** A cluster of which nothing is known may have any node. */
  mayHave(cluster: string, node: FleetNode): boolean {
    if (cluster === this.access.id) return true;
    return this.mayShareWith(cluster) && (!this.stored.has(cluster) || this.clustersOf(node).has(cluster));
  }

  /** Gives a look-up of the records that are for a node, or may be. */
  locate<Entry extends Located>(records: readonly Entry[]): (node: FleetNode) => Entry[] {
    const entries = records.flatMap((record) => {
      const { cluster, host } = record;
      if (!this.mayShareWith(cluster)) return [];
      const isOwn = cluster === this.access.id;
      const seen = (isOwn ? this.own : this.stored.get(cluster))?.get(host);
      const machines = seen && !isOwn ? [seen] : [machineNamed(host), ...(seen ? [seen] : [])];
      return machines.map((machine) => ({ record, machine }));
    });
    if (entries.length === 0) return () => [];
    const index = new MachineIndex(entries);
    return (node) => [...new Set(index.like(this.of(node)).map(({ record }) => record))];
  }

  /** Whether a record is for this node, and not merely for one that may be the same machine. */
  isSurely({ cluster, host }: Located, node: FleetNode): boolean {
    const [mine, theirs] = [
      this.of(node),
      (cluster === this.access.id ? this.own : this.stored.get(cluster))?.get(host),
    ];
    // An earlier release stored no machines, so that nothing else could end what it began.
    if (!theirs) return true;
    const likeness = likenessOf(mine, theirs);
    return likeness === 'same' || (likeness === 'same-name' && this.leadsTo(mine, cluster, theirs));
  }

  /** Writes down what has changed, and forgets those of the `removed` names that are no node's any more. */
  save(fleet: Fleet, removed: Iterable<string> = []): void {
    if (isSimulated(this.access.id)) return;
    this.refresh();
    const changes = new Map<string, Machine | null>([...removed].map((name) => [name, null]));
    for (const node of fleet.nodes.values()) {
      const machine = this.of(node);
      for (const name of [node.host.name, ...node.aliases]) {
        if (isCurrent(this.own?.get(name), machine, this.savedBoots.has(name))) changes.delete(name);
        else changes.set(name, machine);
      }
    }
    this.store.write(this.access.id, changes);
    for (const [name, machine] of changes) {
      if (machine) this.own?.set(name, machine);
      else this.own?.delete(name);
      if (machine?.boot) this.savedBoots.add(name);
    }
    if (changes.size > 0) this.revision++;
  }

  close(): void {
    this.store.file.close();
  }

  /** A forgotten `-F` that reaches no machine is taken to mean the cluster with the same targets. */
  private leadsTo(mine: Machine, cluster: string, theirs: Machine): boolean {
    const other = this.others.get(cluster);
    if (!other || mine.endpoint !== theirs.endpoint) return false;
    const { sshConfig, targetsKey } = this.access;
    const isForgotten = (sshConfig === null && !mine.boot) || (other.sshConfig === null && !theirs.boot);
    return sshConfig === other.sshConfig || (isForgotten && targetsKey === other.targetsKey);
  }
}

function isCurrent(saved: Machine | undefined, present: Machine, savedHere: boolean): boolean {
  if (saved?.endpoint !== present.endpoint || saved.boot?.id !== present.boot?.id) return false;
  if (
    saved.names.length !== present.names.length ||
    saved.names.some((name, index) => name !== present.names[index])
  )
    return false;
  const ageMs = (present.boot?.seenAt ?? 0) - (saved.boot?.seenAt ?? 0);
  return ageMs === 0 || (savedHere && Math.abs(ageMs) < RENEW_MS);
}
