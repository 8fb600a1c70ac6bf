import type { ContainerView } from '../../../shared/container';
import type { Job, SchedulerView } from '../../../shared/scheduler';
import type { Fleet } from '../../fleet/fleet';
import type { Process } from '../../node/model/snapshot';
import { coresOf, sumKnown } from './dashboard-sums';

export interface MeasuredJob {
  job: Job;
  /** On live nodes. */
  containers: { host: string; view: ContainerView }[];
  usedCores: number | null;
  usedBytes: number | null;
}

/** A scheduler that has stopped answering gives no figures, so that its charts show a gap. */
export function answeringSchedulers(fleet: Fleet): SchedulerView[] {
  return fleet.schedulers
    .views()
    .filter(({ status }) => status.state === 'complete' || status.state === 'partial');
}

/** Ties jobs to their containers across the fleet. */
export function measureJobs(fleet: Fleet, jobs: readonly Job[]): MeasuredJob[] {
  const byJob = new Map<string, MeasuredJob['containers']>();
  for (const { host, state, snapshot } of fleet.nodes.values()) {
    if (state !== 'live' || snapshot === null) continue;
    for (const view of snapshot.containers.values()) {
      // A user can give a cgroup of their own a job's name.
      if (view.job === null || view.ownerUid !== null) continue;
      const placed = { host: host.name, view };
      if (!byJob.get(view.job)?.push(placed)) byJob.set(view.job, [placed]);
    }
  }
  let processesByJob: Map<string, Process[]> | undefined;
  return jobs.map((job) => {
    const containers = containersOf(job, byJob);
    // Grid Engine makes no cgroups, so its jobs are measured by their processes.
    if (job.scheduler === 'gridengine') {
      const processes = (processesByJob ??= managedProcesses(fleet)).get(job.id) ?? [];
      const usedCores = coresOf(sumKnown(processes, ({ cpuPercent }) => cpuPercent));
      return { job, containers, usedCores, usedBytes: sumKnown(processes, ({ rssBytes }) => rssBytes) };
    }
    return {
      job,
      containers,
      usedCores: coresOf(sumKnown(containers, ({ view }) => view.cpuPercent)),
      usedBytes: sumKnown(containers, ({ view }) => view.memoryBytes),
    };
  });
}

function managedProcesses(fleet: Fleet): Map<string, Process[]> {
  const byJob = new Map<string, Process[]>();
  for (const { state, judgements } of fleet.nodes.values()) {
    if (state !== 'live') continue;
    for (const [process, { verdict, job }] of judgements) {
      if (verdict === 'managed' && job !== null && !byJob.get(job)?.push(process)) byJob.set(job, [process]);
    }
  }
  return byJob;
}

function containersOf(
  { id, aliases }: Job,
  byJob: Map<string, MeasuredJob['containers']>,
): MeasuredJob['containers'] {
  const own = byJob.get(id) ?? [];
  return aliases.length === 0 ? own : own.concat(aliases.flatMap((alias) => byJob.get(alias) ?? []));
}

export function allJobs(fleet: Fleet): Job[] {
  return fleet.schedulers.views().flatMap(({ jobs }) => jobs);
}
