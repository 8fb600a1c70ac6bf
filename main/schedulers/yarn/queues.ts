import { z } from 'zod';
import type { Job, Queue, Resources } from '../../../shared/scheduler';
import { figure, MIB, sumResources } from '../resources';
import { amount, many } from './replies';

const resources = z
  .object({ memory: amount, vCores: amount })
  .transform(({ memory, vCores }): Resources => ({
    cores: vCores,
    memoryBytes: figure(memory, MIB),
    gpus: null,
  }))
  .nullable()
  .catch(null);

/** The capacity scheduler's fields, then the fair scheduler's. */
const queueSchema = z.object({
  queueName: z.string(),
  absoluteCapacity: amount,
  absoluteMaxCapacity: amount,
  resourcesUsed: resources,
  minEffectiveCapacity: resources,
  maxEffectiveCapacity: resources,
  maximumAllocation: resources,
  resources: z
    .object({ resourceUsagesByPartition: many(z.object({ pending: resources })) })
    .nullable()
    .catch(null),
  queues: z.unknown().optional(),

  usedResources: resources,
  minResources: resources,
  maxResources: resources,
  fairResources: resources,
  demandResources: resources,
  maxContainerAllocation: resources,
  childQueues: z.unknown().optional(),
});
type YarnQueue = z.output<typeof queueSchema>;
type Leaf = YarnQueue & { path: string };

const childrenSchema = z
  .union([z.array(queueSchema), z.object({ queue: many(queueSchema) }).transform(({ queue }) => queue)])
  .catch([]);

/** Only leaves hold applications; with their parents, a sum over queues would count twice. */
function leavesOf(queue: YarnQueue, prefix = ''): Leaf[] {
  // The capacity scheduler gives only the last part, which two queues may share.
  const path = queue.queueName.includes('.') ? queue.queueName : prefix + queue.queueName;
  const children = childrenSchema.parse(queue.queues ?? queue.childQueues);
  return children.length === 0
    ? [{ ...queue, path }]
    : children.flatMap((child) => leavesOf(child, `${path}.`));
}

export const leafQueuesSchema = z
  .object({
    scheduler: z.object({ schedulerInfo: z.union([z.object({ rootQueue: queueSchema }), queueSchema]) }),
  })
  .transform(({ scheduler: { schedulerInfo: info } }) =>
    leavesOf('rootQueue' in info ? info.rootQueue : info),
  );

function percentOf({ cores, memoryBytes }: Resources, percent: number | null): Resources | null {
  if (percent === null) return null;
  const part = (whole: number | null): number | null => whole && Math.floor((whole * percent) / 100);
  return { cores: part(cores), memoryBytes: part(memoryBytes), gpus: null };
}

function headroomOf(limit: Resources, used: Resources): Resources {
  const left = (key: keyof Resources): number | null =>
    limit[key] === null || used[key] === null ? null : Math.max(0, limit[key] - used[key]);
  return { cores: left('cores'), memoryBytes: left('memoryBytes'), gpus: null };
}

/** An application names its queue by its path or by its last part. Both become the path. */
export function queuesOf(leaves: Leaf[], jobs: Job[], cluster: Resources): Queue[] {
  return leaves.map((leaf) => {
    const name = leaf.path;
    const own = jobs.filter(({ queue }) => queue === name || queue === leaf.queueName);
    for (const job of own) job.queue = name;
    const live = own.filter(({ phase }) => phase === 'live');
    const allocated =
      leaf.resourcesUsed ?? leaf.usedResources ?? sumResources(live.map((job) => job.allocated));
    const waiting = leaf.resources?.resourceUsagesByPartition.flatMap(({ pending }) => pending ?? []);
    const maxShare =
      leaf.maxEffectiveCapacity ?? leaf.maxResources ?? percentOf(cluster, leaf.absoluteMaxCapacity);
    return {
      name,
      runningJobs: live.length,
      pendingJobs: own.filter(({ phase }) => phase === 'pending').length,
      allocated,
      demand: waiting ? sumResources([allocated, ...waiting]) : leaf.demandResources,
      minShare: leaf.minEffectiveCapacity ?? leaf.minResources ?? percentOf(cluster, leaf.absoluteCapacity),
      maxShare,
      fairShare: leaf.fairResources,
      headroom: maxShare && headroomOf(maxShare, allocated),
      maxAllocation: leaf.maximumAllocation ?? leaf.maxContainerAllocation,
      capacityPercent: leaf.absoluteCapacity,
    };
  });
}
