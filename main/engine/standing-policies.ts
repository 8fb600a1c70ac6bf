import { existsSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import pLimit from 'p-limit';
import type { SavedCluster } from '../../shared/contract/session';
import { messageOf } from '../../shared/errors';
import { type Host, hostNamed } from '../../shared/host';
import { stampOf } from '../base/files/file-stamp';
import { memoised } from '../base/memoise';
import type { Coverage, Machines } from '../cluster/machines/machines';
import type { Services } from '../cluster/machines/services';
import { parseHosts, readInventory } from '../config/inventory/inventory';
import { loadPolicy } from '../config/policy/load-policy';
import type { Policy } from '../config/policy/policy';
import { realPath } from '../config/site/cluster-identity';
import type { ClusterStore } from '../config/site/cluster-store';
import type { FleetNode } from '../fleet/fleet';
import type { ClusterList } from './cluster-list';

/** A policy that is in force for some machines, whichever console looks at them. */
export interface StandingPolicy {
  /** With links followed. */
  file: string;
  cluster: string;
  /** As in "the policy of …". */
  holder: string;
  /** An `earlier` one counts only for a console with no policy, where no other covers the node. */
  source: 'service' | 'named' | 'earlier';
  /** What `exempt.self` comes to for a running service, whoever another console logs in as. */
  exemptLogins?: readonly string[];
}

export interface StandingParts {
  clusterId: string;
  store: ClusterStore;
  machines: Machines;
  services: Services;
  clusters(): ClusterList;
}

/** Keeps what was read from a file until the file changes. */
class ByFile<Content> {
  private readonly read = new Map<string, { stamp: string; content: Content }>();

  constructor(private readonly load: (file: string) => Promise<Content>) {}

  async current(file: string): Promise<Content> {
    const stamp = stampOf(file);
    const known = this.read.get(file);
    if (known?.stamp === stamp) return known.content;
    const content = await this.load(file);
    this.read.set(file, { stamp, content });
    return content;
  }

  last(file: string): Content | undefined {
    return this.read.get(file)?.content;
  }
}

/** A pipe would be emptied, or waited for. */
const isPipe = (file: string): boolean => statSync(file, { throwIfNoEntry: false })?.isFIFO() ?? false;

/** The policies of the data folder's running services and named clusters, and the machines that each covers. */
export class StandingPolicies {
  /** The first has the best claim. */
  private all: StandingPolicy[] = [];
  private readonly inTurn = pLimit(1);
  private waiting: Promise<void> | null = null;
  private readonly policies = new ByFile<Policy | string>((file) =>
    isPipe(file) ? Promise.resolve(`${file} is a pipe`) : loadPolicy(file).catch(messageOf),
  );
  // What cannot be read still covers the machines that it was last seen to have.
  private readonly inventories = new ByFile<Host[]>(async (file) =>
    isPipe(file)
      ? []
      : readInventory(file).then(
          ({ hosts }) => hosts,
          () => [],
        ),
  );

  private readonly hostsIn = memoised(parseHosts);

  constructor(private readonly parts: StandingParts) {}

  /** Settles after a reading that begins after this call. Callers share it. */
  refresh(): Promise<void> {
    return (this.waiting ??= this.inTurn(() => {
      this.waiting = null;
      return this.read();
    }));
  }

  /** The cause, if it cannot be read. */
  contentOf({ file }: StandingPolicy): Policy | string {
    return this.policies.last(file) ?? `${file} has not been read yet`;
  }

  /** Those that cover the node or may do so, the best first. Without a node, those of the open cluster itself. */
  on(node: FleetNode | null): (StandingPolicy & { coverage: Coverage })[] {
    if (this.all.length === 0) return [];
    const { clusterId, machines } = this.parts;
    const clusters = (node ? machines.clustersOf(node) : new Map<string, Coverage>()).set(
      clusterId,
      'covers',
    );
    const found = this.all.flatMap((policy) => {
      const coverage = clusters.get(policy.cluster);
      return coverage ? [{ ...policy, coverage }] : [];
    });
    const best = found.find(({ coverage }) => coverage === 'covers');
    return found.filter((policy) => policy.source !== 'earlier' || policy === (best ?? found[0]));
  }

  private async read(): Promise<void> {
    const { clusterId, store, machines, services } = this.parts;
    const { named, known } = this.parts.clusters();
    const ifExists = (file: string | undefined): string | null => (file && existsSync(file) ? file : null);
    const candidates = [
      ...services
        .others()
        .sort((a, b) => Number(b.enforcer) - Number(a.enforcer) || a.since - b.since)
        .map(({ policyFile, cluster, name, exemptLogins }) => ({
          exemptLogins,
          file: policyFile,
          cluster,
          holder: `the running service ${name}`,
          source: 'service' as const,
        })),
      ...named.map(({ id, name, spec }) => ({
        file: spec.policyFile ?? ifExists(store.defaultPolicyFile(id)),
        cluster: id,
        holder: `the cluster ${name}`,
        source: 'named' as const,
      })),
      ...known
        .toSorted((a, b) => (b.servicePolicy?.at ?? 0) - (a.servicePolicy?.at ?? 0))
        .map(({ id, name, servicePolicy }) => ({
          file: ifExists(servicePolicy?.file) ?? ifExists(store.defaultPolicyFile(id)),
          cluster: id,
          holder: `the last service of ${name}`,
          source: 'earlier' as const,
        })),
    ];
    const all = candidates.flatMap(({ file, ...rest }) =>
      file !== null && machines.mayShareWith(rest.cluster) ? [{ ...rest, file: realPath(file) }] : [],
    );
    await Promise.all([...new Set(all.map(({ file }) => file))].map((file) => this.policies.current(file)));
    const others = known.filter(({ id }) => id !== clusterId && machines.mayShareWith(id));
    machines.setOtherClusters(
      await Promise.all(
        others.map(async ({ id, targetsKey, sshConfig }) => {
          const cluster = all.some((policy) => policy.cluster === id) && named.find((each) => each.id === id);
          return { id, targetsKey, sshConfig, hosts: cluster ? await this.hostsOf(cluster) : [] };
        }),
      ),
    );
    machines.refresh();
    this.all = all;
  }

  get isEmpty(): boolean {
    return this.all.length === 0;
  }

  private async hostsOf({ spec: { targets } }: SavedCluster): Promise<Host[]> {
    if (targets.kind === 'inventory') return this.inventories.current(targets.file);
    if (targets.kind === 'service') return [];
    if (targets.kind === 'local' || targets.kind === 'demo') return [hostNamed(hostname())];
    return this.hostsIn(targets.kind === 'hosts' ? targets.list : targets.head);
  }
}
