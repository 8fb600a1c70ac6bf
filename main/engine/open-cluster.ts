import type { SavedCluster } from '../../shared/contract/session';
import { messageOf } from '../../shared/errors';
import type { Ask } from '../../shared/prompt';
import { LiveFleet } from '../fleet/live-fleet';
import { type Inventory, readInventory } from '../inventory/inventory';
import { loadPolicy } from '../policy/load-policy';
import type { Policy } from '../policy/policy';
import { LoginOverruns } from '../store/login-overruns';
import type { ClusterStore } from './cluster-store';
import type { FeatureContext } from './feature';
import { type Features, startFeatures } from './features';
import { followFile } from './followed-file';
import { followSchedulerHosts } from './scheduler-hosts';
import { openTargets } from './targets';

export interface RunningCluster extends Features {
  saved: SavedCluster;
  context: FeatureContext;
}

export interface ClusterSurroundings extends Omit<FeatureContext, 'cluster' | 'fleet'> {
  store: ClusterStore;
  ask: Ask;
}

const DEFAULT_INTERVAL_SECONDS = 2;

/** Reads the cluster's files, so that a bad one fails before anything starts. The result starts it. */
export async function prepareCluster(
  saved: SavedCluster,
  { store, ask, ...around }: ClusterSurroundings,
): Promise<() => Promise<RunningCluster>> {
  const { id, name, spec } = saved;
  const policyFile = spec.policyFile ?? store.defaultPolicyFile(id);
  const readPolicy = (): Promise<Policy> =>
    loadPolicy(policyFile, { optional: spec.policyFile === undefined });
  const readAt = Date.now();
  const policy = await readPolicy();
  const remembered = store.rememberedSchedulers(id);
  const targets = await openTargets(spec, ask);
  const reportFor = (kind: string) => (problem: string | null) =>
    around.notify(kind, problem && `The last good ${kind} stays in use. ${problem}`);

  return async () => {
    const fleet = new LiveFleet({
      policy,
      remembered,
      transport: targets.transport,
      clock: around.clock,
      lifetime: around.lifetime,
      overruns: new LoginOverruns(around.home, id, around.clock),
      intervalMs: 1000 * (spec.intervalSeconds ?? DEFAULT_INTERVAL_SECONDS),
      probesSudo: around.lifetime === 'standing' && !around.readOnly,
      remember: (kinds) => {
        try {
          store.rememberSchedulers(id, kinds);
        } catch (error) {
          around.notify(
            'settings',
            `The scheduler that was found could not be remembered: ${messageOf(error)}`,
          );
        }
      },
    });
    const followedPolicy = followFile(policy, readAt, {
      load: readPolicy,
      apply: (next) => fleet.setPolicy(next),
      report: reportFor('policy'),
    });
    const followed = [followedPolicy];
    const [head] = targets.hosts;
    if (spec.targets.kind === 'scheduler' && head) followSchedulerHosts(fleet, head);
    if (spec.targets.kind === 'inventory') {
      const { file } = spec.targets;
      const load = (): Promise<Pick<Inventory, 'hosts' | 'files'>> => readInventory(file);
      followed.push(
        followFile(targets, readAt, {
          load,
          apply: ({ hosts }) => fleet.setHosts(hosts),
          report: reportFor('inventory'),
        }),
      );
    }
    const stopWatching = async (): Promise<void> => {
      await Promise.all(followed.map((file) => file.stop()));
      fleet.close();
      await targets.close();
    };

    const simulated = spec.targets.kind === 'demo';
    const cluster = { id, name, simulated, policyFile, reloadPolicy: () => followedPolicy.reload() };
    const context = { ...around, cluster, fleet };
    try {
      fleet.setHosts(targets.hosts);
      const features = startFeatures(context);
      return {
        saved,
        context,
        ...features,
        close: () => features.close().finally(stopWatching),
      };
    } catch (error) {
      await stopWatching();
      throw error;
    }
  };
}
