import { Registry } from 'prom-client';
import type { Call } from '../../../shared/contract';
import { valueOf } from '../replies';
import { enforcementGauges, fleetGauges, nodeGauges } from './fleet';
import { exposition } from './gauges';
import { schedulerGauges } from './scheduler';

export const METRICS_CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** No label holds a user, a job or a process, so users of the cluster cannot make the series grow. */
export async function renderMetrics(call: Call): Promise<string> {
  return exposition([
    ...fleetGauges(valueOf(await call('fleet.summary', {}))),
    ...nodeGauges(valueOf(await call('fleet.nodes', {}))),
    ...schedulerGauges(valueOf(await call('dashboard.cluster', {}))),
    ...enforcementGauges(valueOf(await call('enforcement.status', {}))),
  ]);
}
