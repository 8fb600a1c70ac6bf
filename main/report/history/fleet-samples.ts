import type { QueueView } from '../../../shared/contract/dashboard';
import { groupBy } from '../../../shared/group-by';
import type { Job, SchedulerView } from '../../../shared/scheduler';
import type { Figures, SeriesKind } from '../../../shared/series';
import type { Fleet } from '../../fleet/fleet';
import { rogueTreesOf } from '../../fleet/trees/rogue-trees';
import type { FleetUsage } from '../views/container-usage';
import { clusterFigures, measureLiveJobs, queueViews } from '../views/dashboard-cluster';
import { sumKnown } from '../views/dashboard-sums';
import { answeringSchedulers, type MeasuredJob } from '../views/job-usage';
import type { Sample } from './track';

export function sample<Kind extends SeriesKind>(
  kind: Kind,
  subject: string,
  figures: Figures<Kind>,
  part = '',
): Sample {
  return { kind, subject, part, figures };
}

function queueSample(queue: QueueView): Sample {
  const { allocated, demand, minShare, maxShare, fairShare } = queue;
  return sample('queue', queue.name, {
    runningJobs: queue.runningJobs,
    pendingJobs: queue.pendingJobs,
    allocatedCores: allocated.cores,
    demandCores: demand?.cores ?? null,
    usedCores: queue.usedCores,
    minCores: minShare?.cores ?? null,
    maxCores: maxShare?.cores ?? null,
    fairCores: fairShare?.cores ?? null,
    allocatedBytes: allocated.memoryBytes,
    demandBytes: demand?.memoryBytes ?? null,
    usedBytes: queue.usedBytes,
    minBytes: minShare?.memoryBytes ?? null,
    maxBytes: maxShare?.memoryBytes ?? null,
    fairBytes: fairShare?.memoryBytes ?? null,
  });
}

/** For a pending job, a scheduler gives what it asks for in place of what it holds. */
function jobSample(
  { id, phase, allocated }: Job,
  usedCores: number | null,
  usedBytes: number | null,
): Sample {
  return sample('job', id, {
    allocatedCores: phase === 'live' ? allocated.cores : 0,
    demandCores: allocated.cores,
    usedCores,
    allocatedBytes: phase === 'live' ? allocated.memoryBytes : 0,
    demandBytes: allocated.memoryBytes,
    usedBytes,
  });
}

function vitalSamples({ status: { label }, vitals }: SchedulerView): Sample[] {
  const operations =
    vitals?.operations.map(({ name, meanMs }) => sample('operation', label, { meanMs }, name)) ?? [];
  return vitals?.heap ? [sample('heap', label, vitals.heap), ...operations] : operations;
}

function userSamples(fleet: Fleet, liveJobs: MeasuredJob[]): Sample[] {
  const live = [...fleet.nodes.values()].filter(({ state, rogues }) => state === 'live' && rogues.length > 0);
  const treesByUser = groupBy(live.flatMap(rogueTreesOf), ({ user }) => user);
  const jobsByUser = groupBy(liveJobs, ({ job }) => job.user);
  return [...new Set([...jobsByUser.keys(), ...treesByUser.keys()])].map((user) => {
    const [jobs, trees] = [jobsByUser.get(user) ?? [], treesByUser.get(user) ?? []];
    return sample('user', user, {
      allocatedCores: sumKnown(jobs, ({ job }) => job.allocated.cores),
      usedCores: sumKnown(jobs, ({ usedCores }) => usedCores),
      rogueCores: sumKnown(trees, ({ holdings }) => holdings.cpuPercent / 100) ?? 0,
      allocatedBytes: sumKnown(jobs, ({ job }) => job.allocated.memoryBytes),
      usedBytes: sumKnown(jobs, ({ usedBytes }) => usedBytes),
      rogueBytes: sumKnown(trees, ({ holdings }) => holdings.rssBytes) ?? 0,
    });
  });
}

/** Everything that is not one node's. A queue can hold any number of pending jobs, so only tracked ones count. */
export async function fleetSamples(
  fleet: Fleet,
  usage: FleetUsage,
  isTracked: (job: Job) => boolean,
): Promise<Sample[]> {
  const schedulers = answeringSchedulers(fleet);
  const liveJobs = await measureLiveJobs(usage, schedulers);
  const waiting = schedulers.flatMap(({ jobs }) =>
    jobs.filter((job) => job.phase === 'pending' && isTracked(job)),
  );
  return [
    sample('cluster', '', clusterFigures(fleet, usage, schedulers)),
    ...schedulers.flatMap(vitalSamples),
    ...queueViews(schedulers, liveJobs).map(queueSample),
    ...liveJobs.map(({ job, usedCores, usedBytes }) => jobSample(job, usedCores, usedBytes)),
    ...waiting.map((job) => jobSample(job, null, null)),
    ...userSamples(fleet, liveJobs),
  ];
}
