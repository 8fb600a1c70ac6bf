import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { SIMULATED_SUFFIX } from '../../shared/contract/reap';
import type { ClusterRequest, ClusterSpec, SavedCluster } from '../../shared/contract/session';
import { TARGET_CHOICES } from '../../shared/describe-targets';
import { InputError } from '../../shared/errors';
import {
  type Access,
  accessOf,
  clusterIdOf,
  identifyCluster,
  realPath,
} from '../config/site/cluster-identity';
import { ClusterStore, type UsedCluster } from '../config/site/cluster-store';
import { checkFilesOf, noSuchCluster, type Site, type SiteCluster } from '../config/site/site-file';
import { historyPath } from '../report/history/store/history-file';

export interface ResolvedCluster extends SavedCluster {
  /** It is in the site file, or saved. */
  isNamed: boolean;
  /** Its policy is that of the named cluster with the same targets, though only those were given. */
  inheritsPolicy: boolean;
}

const isReachedAlike = (a: Omit<Access, 'id'>, b: Omit<Access, 'id'>): boolean =>
  a.targetsKey === b.targetsKey && a.sshConfig === b.sshConfig;

/** The clusters of a site file and a data folder as they are at one moment, and the id of any other. */
export class ClusterList {
  /** The site file's, then those that a console saved. */
  readonly named: SavedCluster[] = [];
  /** Every cluster that has an id, named or not. */
  readonly known: UsedCluster[];
  readonly unreadable: string[] = [];
  private readonly store: ClusterStore;
  private readonly noted: UsedCluster[];

  constructor(
    private readonly home: string,
    private readonly site: Site,
  ) {
    this.store = new ClusterStore(home);
    const report = (message: string): void => void this.unreadable.push(message);
    const saved = this.store.list(report);
    this.noted = this.store.used(report);
    this.known = [...this.noted];
    for (const cluster of saved) this.learn(cluster);
    for (const entry of site.clusters) {
      const cluster = { ...entry, id: this.idOfSiteCluster(entry), name: displayName(entry) };
      this.named.push(cluster);
      this.learn(cluster);
    }
    this.named.push(...saved.filter(({ id }) => !this.named.some((other) => other.id === id)));
  }

  /** Throws an `InputError` if the request names no cluster. */
  resolve({ cluster: name, targets, allClusters: _, ...settings }: ClusterRequest): ResolvedCluster {
    if (name !== undefined && targets) throw new InputError(`give only one of ${TARGET_CHOICES}`);
    const given = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
    if (!targets) {
      const named = name === undefined ? this.defaultCluster() : this.called(name);
      const { spec } = identifyCluster({ ...named.spec, ...given });
      checkFilesOf(named);
      return { ...named, spec, isNamed: true, inheritsPolicy: false };
    }
    const asGiven = identifyCluster({ targets, ...given });
    const access = accessOf(asGiven.spec);
    const twins = this.named.filter(
      (named) => targets.kind !== 'demo' && isReachedAlike(this.accessOf(named), access),
    );
    const named = twins.find(({ spec }) => spec.name === settings.name) ?? twins[0];
    if (!named) {
      const id = this.idOf(asGiven, this.known);
      return { ...asGiven, id, name: displayName(asGiven), isNamed: false, inheritsPolicy: false };
    }
    const policyFile = asGiven.spec.policyFile ?? named.spec.policyFile;
    return {
      ...named,
      name: named.site ? named.name : (settings.name ?? named.name),
      spec: { ...asGiven.spec, ...(policyFile !== undefined && { policyFile }) },
      isNamed: true,
      inheritsPolicy: policyFile !== asGiven.spec.policyFile,
    };
  }

  /** For a command that connects to nothing, and so may well lack the `-F` that the cluster was watched with. */
  withTargetsOf(cluster: SavedCluster): Pick<SavedCluster, 'id' | 'name'>[] {
    const { targetsKey, sshConfig } = accessOf(cluster.spec);
    const alike = this.known.filter((other) => other.targetsKey === targetsKey && other.id !== cluster.id);
    return sshConfig === null && !cluster.site ? [cluster, ...alike] : [cluster];
  }

  /** The id stands in until a cluster that the first release watched is opened again. */
  nameOf(id: string): string {
    return this.known.find((cluster) => cluster.id === id)?.name ?? id;
  }

  /** A named cluster is known by its own settings, whatever one command overrides. */
  accessOf({ id, spec }: SavedCluster): Access {
    const { targetsKey, sshConfig } = this.known.find((other) => other.id === id) ?? accessOf(spec);
    return { id, targetsKey, sshConfig };
  }

  /** `servicePolicy` is given for a service that has a policy file. */
  noteUse(
    cluster: ResolvedCluster,
    lifetime: 'once' | 'standing',
    servicePolicy?: UsedCluster['servicePolicy'],
  ): void {
    const noted = this.noted.find(({ id }) => id === cluster.id);
    // Which -F an earlier release watched it with is not stored. A service knows better than a passing command.
    if (!noted && lifetime === 'once' && !cluster.isNamed && this.hasData(cluster.id)) return;
    const used = { ...this.usedOf(cluster), servicePolicy: servicePolicy ?? noted?.servicePolicy ?? null };
    if (!isDeepStrictEqual(used, noted)) this.store.noteUse(used);
  }

  private usedOf(cluster: SavedCluster): UsedCluster {
    const named = this.named.find(({ id }) => id === cluster.id) ?? cluster;
    const noted = this.noted.find(({ id }) => id === cluster.id);
    const siteName = named.site ? (named.spec.name ?? null) : (noted?.siteName ?? null);
    return {
      id: cluster.id,
      name: cluster.name,
      ...accessOf(named.spec),
      siteName,
      servicePolicy: noted?.servicePolicy ?? null,
    };
  }

  private learn(cluster: SavedCluster): void {
    const index = this.known.findIndex(({ id }) => id === cluster.id);
    this.known[index === -1 ? this.known.length : index] = this.usedOf(cluster);
  }

  private hasData(id: string): boolean {
    return existsSync(historyPath(this.home, id)) || existsSync(this.store.defaultPolicyFile(id));
  }

  /** The id that the targets alone give stays with the first cluster that had it. */
  private idOf({ id: plainId, spec }: SavedCluster, candidates: readonly UsedCluster[], salt = ''): string {
    const access = accessOf(spec);
    const isFree = (id: string): boolean => this.known.every((other) => other.id !== id);
    const alike = candidates.filter((other) => isReachedAlike(other, access)).map(({ id }) => id);
    const { kind } = spec.targets;
    const linkedId =
      spec.targets.kind === 'inventory' ? clusterIdOf(kind, realPath(spec.targets.file)) : plainId;
    const stored = [plainId, linkedId].find((id) => alike.includes(id) || (isFree(id) && this.hasData(id)));
    const fresh = isFree(linkedId) ? linkedId : clusterIdOf(kind, JSON.stringify([access, salt]));
    return stored ?? alike[0] ?? fresh;
  }

  /** By its name, else as the cluster that was watched before it had one, or under an earlier one. */
  private idOfSiteCluster({ name, spec }: SiteCluster): string {
    const names = this.site.clusters.map((entry) => entry.name.toLowerCase());
    const hasKind = ({ id }: UsedCluster): boolean =>
      id.startsWith('demo-') === (spec.targets.kind === 'demo');
    const own = this.known.find(
      (other) => other.siteName?.toLowerCase() === name.toLowerCase() && hasKind(other),
    );
    const unclaimed = this.known.filter(({ siteName }) => !names.includes(siteName?.toLowerCase() ?? ''));
    return own?.id ?? this.idOf(identifyCluster(spec), unclaimed, name);
  }

  private called(name: string): SavedCluster {
    const wanted = name.toLowerCase();
    const found = this.named.filter((each) =>
      [each.id, each.name, each.spec.name].some((own) => own?.toLowerCase() === wanted),
    );
    const [first] = found;
    if (!first)
      throw new InputError(
        noSuchCluster(
          name,
          this.named.map((each) => each.spec.name ?? each.name),
        ),
      );
    if (found.length === 1 || first.site) return first;
    throw new InputError(
      `several saved clusters are called ${name}; give one's id: ${found.map(({ id }) => id).join(', ')}`,
    );
  }

  private defaultCluster(): SavedCluster {
    const chosen = this.named.find(({ site }) => site?.isDefault);
    if (chosen) return chosen;
    const names = this.named.map((each) => each.spec.name ?? each.name).join(', ');
    const advice = names && `. The clusters are ${names}; "default: NAME" in the site file chooses one`;
    throw new InputError(`say which nodes: ${TARGET_CHOICES}${advice}`);
  }
}

/** The audit log tells simulated clusters by their names. */
function displayName({ name, spec }: { name: string; spec: ClusterSpec }): string {
  return spec.targets.kind === 'demo' && !name.endsWith(SIMULATED_SUFFIX) ? name + SIMULATED_SUFFIX : name;
}
