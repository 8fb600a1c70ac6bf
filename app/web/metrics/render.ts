import { Registry } from 'prom-client';
import type { Call } from '../../../shared/contract';
import { groupBy } from '../../../shared/group-by';
import { valueOf } from '../replies';
import { enforcementGauges, fleetGauges, nodeGauges } from './fleet';
import { exposition, gauge, type GaugeFamily, type Sample } from './gauges';
import { schedulerGauges } from './scheduler';

export const METRICS_CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

async function gaugesOf(call: Call, cluster: string | undefined): Promise<GaugeFamily[]> {
  return [
    ...fleetGauges(valueOf(await call('fleet.summary', { cluster }))),
    ...nodeGauges(valueOf(await call('fleet.nodes', { cluster }))),
    ...schedulerGauges(valueOf(await call('dashboard.cluster', { cluster }))),
    ...enforcementGauges(valueOf(await call('enforcement.status', { cluster }))),
  ];
}

/** No label holds a user, a job or a process, so users of the cluster cannot make the series grow. */
export async function renderMetrics(call: Call): Promise<string> {
  const { clusters } = valueOf(await call('session.get', {}));
  if (!clusters) return exposition(await gaugesOf(call, undefined));
  const labelled = await Promise.all(
    clusters.map(async (cluster) => {
      const families = await gaugesOf(call, cluster).catch(() => null);
      return [
        gauge('cluster_up', 'Whether the cluster is in reach.', [[{}, families !== null]]),
        ...(families ?? []),
      ].map((family) => ({
        ...family,
        samples: family.samples.map(([labels, value]): Sample => [{ cluster, ...labels }, value]),
      }));
    }),
  );
  const byName = groupBy(labelled.flat(), ({ name }) => name);
  return exposition(
    [...byName.values()].map((alike) => ({ ...alike[0], samples: alike.flatMap(({ samples }) => samples) })),
  );
}
