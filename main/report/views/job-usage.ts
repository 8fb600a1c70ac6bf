import type { Job, SchedulerStatus, SchedulerView } from '../../../shared/scheduler';
import { mapInTurns } from '../../base/waiting';
import type { Fleet } from '../../fleet/fleet';
import { BY_PROCESSES, type FleetUsage, type JobUsage, sumUsage } from './container-usage';
import { coresOf } from './dashboard-sums';

export interface MeasuredJob {
  job: Job;
  usage: JobUsage;
  usedCores: number | null;
  usedBytes: number | null;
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

/** Ties jobs to their containers across the fleet. */
export function measureJobs({ jobs: usages }: FleetUsage, jobs: readonly Job[]): Promise<MeasuredJob[]> {
  const usageUnder = (names: string[]): JobUsage => sumUsage(names.flatMap((name) => usages.get(name) ?? []));
  return mapInTurns(jobs, (job) => {
    const usage = usageUnder([job.id, ...job.aliases]);
    const used = job.scheduler === 'gridengine' ? usageUnder([BY_PROCESSES + job.id]) : usage;
    return { job, usage, usedCores: coresOf(used.cpuPercent), usedBytes: used.memoryBytes };
  });
}

export function allJobs(fleet: Fleet): Job[] {
  return fleet.schedulers.views().flatMap(({ jobs }) => jobs);
}
