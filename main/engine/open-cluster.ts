import type { ClusterRequest, SavedCluster } from '../../shared/contract/session';
import { messageOf } from '../../shared/errors';
import type { Ask } from '../../shared/prompt';
import { stampOf } from '../base/files/file-stamp';
import type { ClusterContext, OpenCluster } from '../cluster/context';
import { Machines } from '../cluster/machines/machines';
import { serviceElsewhere, Services } from '../cluster/machines/services';
import type { ClusterStore } from '../config/site/cluster-store';
import { LoginOverruns } from '../fleet/coordinator/login-overruns';
import { ShardedFleet } from '../fleet/coordinator/sharded-fleet';
import { ClusterFiles, readChosenPolicy } from './cluster-files';
import type { ClusterList } from './cluster-list';
import type { EngineOptions } from './engine-api';
import { type Features, startFeatures } from './features';
import { PolicyChoice } from './policy-choice';
import { followSchedulerHosts } from './scheduler-hosts';
import { StandingPolicies } from './standing-policies';
import { openTargets } from './targets';
import { shardThreadsFor, startHelper } from './threads/engine-threads';

export interface RunningCluster extends Features {
  saved: SavedCluster;
  context: ClusterContext;
  siteChanged(): void;
}

export interface ClusterDependencies
  extends
    Pick<ClusterContext, 'home' | 'lifetime' | 'clock' | 'readOnly' | 'notify'>,
    Pick<EngineOptions, 'transportFor' | 'workerFile' | 'shardThreads'> {
  store: ClusterStore;
  clusters: () => ClusterList;
  ask: Ask;
}

const DEFAULT_INTERVAL_SECONDS = 2;

/** Reads the cluster's files, so that a bad one fails before anything starts. The result starts it. */
export async function prepareCluster(
  request: ClusterRequest,
  { store, ask, clusters, transportFor, workerFile, shardThreads, ...dependencies }: ClusterDependencies,
): Promise<() => Promise<RunningCluster>> {
  const { home, lifetime, clock, notify } = dependencies;
  const list = clusters();
  const resolved = list.resolve(request);
  const { isNamed, inheritsPolicy, ...saved } = resolved;
  const { id, name, spec } = saved;
  const machines = new Machines(home, list.accessOf(saved));
  const services = new Services(home);
  const standing = new StandingPolicies({ clusterId: id, store, machines, services, clusters });
  const choice = new PolicyChoice(standing, spec.policyFile, store.defaultPolicyFile(id));
  const othersUnread = (error: unknown): void =>
    notify(
      'machines',
      `What other consoles protect cannot be read, so nothing is reaped: ${messageOf(error)}`,
    );
  const unreadAtFirst = await choice.review(null).then(() => null, messageOf);
  // It opens again when it is next read, and nothing would close it if a file below is bad.
  machines.close();
  const [readAt, policyStamp] = [Date.now(), stampOf(choice.file)];
  const policy = await readChosenPolicy(choice);
  const threadsFor = shardThreadsFor({ workerFile, shardThreads });
  const remembered = store.rememberedSchedulers(id);
  const targets = await openTargets(spec, home);
  const isOverSsh = spec.targets.kind !== 'demo' && spec.targets.kind !== 'local';
  const transport = isOverSsh ? transportFor?.(spec) : undefined;
  const remember = (what: string, write: () => void): void => {
    try {
      write();
    } catch (error) {
      notify('settings', `${what} could not be remembered: ${messageOf(error)}`);
    }
  };

  return async () => {
    const simulated = spec.targets.kind === 'demo';
    const file = lifetime === 'standing' ? spec.policyFile : undefined;
    if (!simulated || isNamed)
      remember('This cluster', () =>
        list.noteUse(resolved, lifetime, file === undefined ? null : { file, at: clock.now() }),
      );
    if (unreadAtFirst !== null) othersUnread(unreadAtFirst);
    if (!simulated) notify('data-folder', serviceElsewhere(home));
    if (inheritsPolicy)
      notify('named-cluster', `These targets are the cluster ${name}; using its policy, ${spec.policyFile}`);
    const fleet = new ShardedFleet({
      policy,
      remembered,
      clock,
      ask,
      notify,
      machines,
      threads: threadsFor(targets.transport, { clock, transport }),
      overruns: new LoginOverruns(home, id, clock),
      settings: {
        transport: targets.transport,
        lifetime,
        intervalMs: 1000 * (spec.intervalSeconds ?? DEFAULT_INTERVAL_SECONDS),
        probesSudo: lifetime === 'standing' && !dependencies.readOnly,
      },
      remember: (kinds) =>
        remember('The scheduler that was found', () => store.rememberSchedulers(id, kinds)),
      onConnected: () => files.review().then(() => notify('machines', null), othersUnread),
    });
    const files: ClusterFiles = new ClusterFiles(
      spec,
      fleet,
      choice,
      { hosts: targets, readAt, policyStamp },
      notify,
    );
    const [head] = targets.hosts;
    if (spec.targets.kind === 'scheduler' && head) followSchedulerHosts(fleet, head);
    const stopWatching = async (): Promise<void> => {
      await files.stop();
      await fleet.close();
      services.close();
      machines.close();
      await targets.close();
    };
    const siteChanged = (): void => {
      if (!saved.site) return;
      const entry = clusters().named.find((cluster) => cluster.id === id && cluster.site);
      const { targets: _, cluster: __, ...given } = request;
      const kept = Object.fromEntries(
        Object.entries(spec).filter(([key]) => given[key as keyof typeof given] !== undefined),
      );
      const isAdopted = entry !== undefined && files.adopt({ ...entry.spec, ...kept });
      const change = entry ? `has changed how ${name} is reached` : `no longer names ${name}`;
      notify(
        'site-cluster',
        isAdopted ? null : `The site file ${change}; that takes effect when it is opened again`,
      );
    };

    const cluster: OpenCluster = {
      id,
      name,
      simulated,
      isNamed,
      head: spec.targets.kind === 'scheduler' ? spec.targets.head : undefined,
      get policyFile() {
        return choice.file;
      },
      get isPartial() {
        const isAdHoc =
          lifetime === 'once' && !isNamed && ['hosts', 'local', 'demo'].includes(spec.targets.kind);
        return isAdHoc || (choice.borrowed !== null && choice.borrowed.cluster !== id);
      },
      reloadPolicy: () => files.reloadPolicy(),
    };
    // A single command has no replies to hold up.
    const startThread: ClusterContext['startThread'] = (role) =>
      startHelper(lifetime === 'standing' ? workerFile : undefined, role);
    const context = { ...dependencies, startThread, cluster, fleet, machines, services, policies: files };
    try {
      fleet.setHosts(targets.hosts);
      const features = startFeatures(context);
      return {
        saved,
        context,
        siteChanged,
        ...features,
        close: () => features.close().finally(stopWatching),
      };
    } catch (error) {
      await stopWatching();
      throw error;
    }
  };
}
