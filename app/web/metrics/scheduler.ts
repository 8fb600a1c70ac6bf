import type { ClusterView, QueueView } from '../../../shared/contract/dashboard';
import { dividedBy, gauge, type GaugeFamily, type Sample } from './gauges';

/** Users can create queues under YARN's placement rules, so only the busiest get series. */
export const MAX_QUEUES = 200;
const MAX_OPERATIONS = 100;

function byKind(figures: Record<string, Sample[1]>, labels: Sample[0] = {}): Sample[] {
  return Object.entries(figures).map(([kind, value]) => [{ ...labels, kind }, value]);
}

function queueGauges(all: QueueView[]): GaugeFamily[] {
  const queues = all
    .toSorted((a, b) => (b.allocated.cores ?? 0) - (a.allocated.cores ?? 0))
    .slice(0, MAX_QUEUES);
  const of = (figures: (queue: QueueView) => Record<string, Sample[1]>): Sample[] =>
    queues.flatMap((queue) => byKind(figures(queue), { queue: queue.name }));
  const shares = (queue: QueueView, resource: 'cores' | 'memoryBytes'): Record<string, Sample[1]> => ({
    allocated: queue.allocated[resource],
    demand: queue.demand?.[resource],
    min_share: queue.minShare?.[resource],
    max_share: queue.maxShare?.[resource],
    fair_share: queue.fairShare?.[resource],
  });
  return [
    gauge(
      'queue_jobs',
      'Jobs of the queue.',
      of((queue) => ({ running: queue.runningJobs, pending: queue.pendingJobs })),
    ),
    gauge(
      'queue_cores',
      'Cores of the queue.',
      of((queue) => ({ ...shares(queue, 'cores'), used: queue.usedCores })),
    ),
    gauge(
      'queue_memory_bytes',
      'Memory of the queue.',
      of((queue) => ({ ...shares(queue, 'memoryBytes'), used: queue.usedBytes })),
    ),
  ];
}

export function schedulerGauges({
  figures,
  queues,
  schedulers,
  drainedNodes,
  schedulerMode,
}: ClusterView): GaugeFamily[] {
  const heaps = schedulers.flatMap(({ label, vitals }) => {
    const heap = vitals?.heap;
    return byKind(
      { free: heap?.freeBytes, total: heap?.totalBytes, max: heap?.maxBytes },
      { scheduler: label },
    );
  });
  const operations = schedulers.flatMap(({ label, vitals }) =>
    (vitals?.operations ?? [])
      .slice(0, MAX_OPERATIONS)
      .map(({ name, meanMs }): Sample => [{ scheduler: label, operation: name }, dividedBy(meanMs, 1000)]),
  );
  return [
    gauge(
      'cluster_jobs',
      'Jobs of the cluster.',
      byKind({ running: figures.runningJobs, pending: figures.pendingJobs }),
    ),
    gauge('cluster_containers', 'Running job containers.', [[{}, figures.containers]]),
    gauge(
      'cluster_cores',
      'Cores of the cluster.',
      byKind({
        total: figures.totalCores,
        allocated: figures.allocatedCores,
        available: figures.availableCores,
        used: figures.usedCores,
      }),
    ),
    gauge(
      'cluster_memory_bytes',
      'Memory of the cluster.',
      byKind({
        total: figures.totalBytes,
        allocated: figures.allocatedBytes,
        available: figures.availableBytes,
        used: figures.usedBytes,
      }),
    ),
    gauge('nodes_drained', 'Nodes that the scheduler has drained.', [
      [{}, schedulerMode === 'asking' ? drainedNodes : null],
    ]),
    gauge('scheduler_heap_bytes', "The scheduler's own heap.", heaps),
    gauge('scheduler_operation_seconds', "The mean time of the scheduler's operation.", operations),
    ...queueGauges(queues),
  ];
}
