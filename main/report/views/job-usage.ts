import type { ContainerFigures } from '../../../shared/figures';
import type { Job, Resources, SchedulerStatus, SchedulerView } from '../../../shared/scheduler';
import { mapInTurns } from '../../base/waiting';
import type { Fleet } from '../../fleet/fleet';
import { containerUsage, type FleetUsage, type JobUsage, sumUsage, usageOf } from './container-usage';
import { coresOf } from './dashboard-sums';
import { outsideUsage } from './outside-usage';

export interface MeasuredJob {
  job: Job;
  usage: JobUsage;
  usedCores: number | null;
  usedBytes: number | null;
  /** Two GPUs that are each half busy make 1. Null for a job that was granted none. */
  usedGpus: number | null;
  /** Some container of it has processes. */
  hasContainers: boolean;
}

export const IDLE_SHARE = 0.05;
/** Work on a GPU keeps about one core busy, however many it was granted. */
export const IDLE_CORES_WITH_GPU = 0.25;
/** A job with this many or more that keeps only one in so many busy has most likely asked for too many. */
export const MANY_GPUS = 4;

export function areCoresIdle({ cores, gpus }: Resources, usedCores: number | null): boolean {
  if (!cores || usedCores === null) return false;
  return usedCores < Math.min(cores * IDLE_SHARE, gpus ? IDLE_CORES_WITH_GPU : Infinity);
}

export function areGpusIdle({ gpus }: Resources, usedGpus: number | null): boolean {
  if (usedGpus === null || !gpus) return false;
  return usedGpus < gpus * IDLE_SHARE || (gpus >= MANY_GPUS && usedGpus <= gpus / MANY_GPUS);
}

/** What a job uses on a node out of sight is not known, so nothing of it can be called unused. */
export function isWhollySeen({ job, usage, usedCores }: MeasuredJob): boolean {
  return usedCores !== null && usage.hosts.length >= job.nodes.length;
}

export function isAnswering({ state }: SchedulerStatus): boolean {
  return state === 'complete' || state === 'partial';
}

/** Whether verdicts that need a scheduler can be given. */
export function canJudge({ schedulers }: Fleet): boolean {
  const mode = schedulers.mode();
  return (
    mode === 'none' ||
    (mode === 'asking' && schedulers.views().every(({ status }) => status.state === 'complete'))
  );
}

/** A scheduler that has stopped answering gives no figures, so that its charts show a gap. */
export function answeringSchedulers(fleet: Fleet): SchedulerView[] {
  return fleet.schedulers.views().filter(({ status }) => isAnswering(status));
}

function inContainers({ jobs }: FleetUsage, { id, aliases }: Job): JobUsage[] {
  return [id, ...aliases].flatMap((name) => jobs.get(name) ?? []);
}

/** A job has no container on a node where it has started nothing, or if its scheduler keeps no cgroups. */
export async function fleetUsage(fleet: Fleet): Promise<FleetUsage> {
  const usage = await containerUsage(fleet);
  const found = await outsideUsage(fleet, (job) => {
    const { hosts, cpuPercent } = sumUsage(inContainers(usage, job));
    if (areCoresIdle(job.allocated, coresOf(cpuPercent))) return fleet.schedulers.hostsOf(job);
    if (hosts.length >= job.nodes.length) return [];
    const measured = new Set(hosts);
    return fleet.schedulers.hostsOf(job).filter((host) => !measured.has(host));
  });
  const outside = new Map<string, JobUsage[]>();
  for (const { job, host, ...figures } of found) {
    const part = usageOf(host, (name) => (figures as Partial<ContainerFigures>)[name]);
    if (!outside.get(job)?.push(part)) outside.set(job, [part]);
  }
  return { ...usage, outside };
}

/** Ties jobs to their containers across the fleet. */
export function measureJobs(ofFleet: FleetUsage, jobs: readonly Job[]): Promise<MeasuredJob[]> {
  return mapInTurns(jobs, (job) => {
    const contained = inContainers(ofFleet, job);
    const parts = [...contained, ...(ofFleet.outside?.get(job.id) ?? [])];
    const usage = sumUsage(parts);
    // A zero from one node must not stand for another that has no reading.
    const whole = (figure: 'cpuPercent' | 'gpuPercent'): number | null =>
      parts.some((part) => part[figure] === null) ? null : coresOf(usage[figure]);
    return {
      job,
      usage,
      usedCores: whole('cpuPercent'),
      usedBytes: usage.memoryBytes,
      usedGpus: job.allocated.gpus ? whole('gpuPercent') : null,
      hasContainers: contained.length > 0,
    };
  });
}

export function allJobs(fleet: Fleet): Job[] {
  return fleet.schedulers.views().flatMap(({ jobs }) => jobs);
}
