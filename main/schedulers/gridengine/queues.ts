import { countJobs, type Queue } from '../../../shared/scheduler';
import { figure, sumResources } from '../resources';
import { liveJobs, type PendingJob, splitInstance } from './jobs';
import type { HostRow, QueueInstance } from './xml';

/** In slots, as `qstat -g c` counts. A parallel job counts in each queue that it uses. */
export function readQueues(
  hosts: readonly HostRow[],
  instances: readonly QueueInstance[],
  pending: readonly PendingJob[],
): Queue[] {
  const slots = new Map<string, number>();
  for (const { name, queuevalue } of hosts.flatMap(({ queue }) => queue)) {
    slots.set(name, (slots.get(name) ?? 0) + (figure(queuevalue.get('slots')) ?? 0));
  }
  const names = new Set([...slots.keys(), ...pending.flatMap(({ job }) => job.queue ?? [])]);
  return Array.from(names, (name) => {
    const live = liveJobs(instances.filter((instance) => splitInstance(instance.name).queue === name));
    const waiting = pending.filter(({ job }) => job.queue === name);
    const cores = slots.get(name);
    return {
      name,
      runningJobs: countJobs(live, 'running'),
      pendingJobs: waiting.reduce((sum, { tasks }) => sum + tasks, 0),
      allocated: sumResources(live.map(({ allocated }) => allocated)),
      demand: sumResources([...live, ...waiting.map(({ job }) => job)].map(({ allocated }) => allocated)),
      minShare: null,
      maxShare: cores === undefined ? null : { cores, memoryBytes: null, gpus: null },
      fairShare: null,
      headroom: null,
      maxAllocation: null,
      capacityPercent: null,
    };
  });
}
