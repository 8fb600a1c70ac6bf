import type { QueueView } from '../../../shared/contract/dashboard';
import { groupBy } from '../../../shared/group-by';
import { arrayOf, heldBy, type Job, type Resources, type SchedulerView } from '../../../shared/scheduler';
import type { Figures, SeriesKind } from '../../../shared/series';
import type { Fleet } from '../../fleet/fleet';
import { rogueTreesOf } from '../../fleet/trees/rogue-trees';
import type { FleetUsage } from '../views/container-usage';
import { clusterFigures, queueViews } from '../views/dashboard-cluster';
import { sumKnown } from '../views/dashboard-sums';
import { answeringSchedulers, canJudge, type MeasuredJob } from '../views/job-usage';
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

type Used = Pick<MeasuredJob, 'job' | 'usedCores' | 'usedBytes'>;

/** Of one job, or an array's. For a pending job, a scheduler gives what it asks for in place of what it holds. */
function jobSample(subject: string, parts: readonly Used[]): Sample {
  const held = (resource: keyof Resources): number | null =>
    sumKnown(parts, ({ job }) => (job.phase === 'live' ? heldBy(job)[resource] : 0));
  return sample('job', subject, {
    allocatedCores: held('cores'),
    demandCores: sumKnown(parts, ({ job }) => job.allocated.cores),
    usedCores: sumKnown(parts, ({ usedCores }) => usedCores),
    allocatedBytes: held('memoryBytes'),
    demandBytes: sumKnown(parts, ({ job }) => job.allocated.memoryBytes),
    usedBytes: sumKnown(parts, ({ usedBytes }) => usedBytes),
  });
}

/** A queue can hold any number of pending jobs, so only tracked ones count, and arrays that have begun. */
function jobSamples(live: Used[], pending: Job[], isTracked: (subject: string) => boolean): Sample[] {
  const waiting = pending.map((job) => ({ job, usedCores: null, usedBytes: null }));
  const arrays = [...groupBy([...live, ...waiting], ({ job }) => arrayOf(job))].flatMap(([array, parts]) =>
    array !== null && (parts[0].job.phase === 'live' || isTracked(array)) ? [jobSample(array, parts)] : [],
  );
  const single = [...live, ...waiting.filter(({ job }) => isTracked(job.id))];
  return [...single.map((part) => jobSample(part.job.id, [part])), ...arrays];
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
      allocatedCores: sumKnown(jobs, ({ job }) => heldBy(job).cores),
      usedCores: sumKnown(jobs, ({ usedCores }) => usedCores),
      rogueCores: sumKnown(trees, ({ holdings }) => holdings.cpuPercent / 100) ?? 0,
      allocatedBytes: sumKnown(jobs, ({ job }) => job.allocated.memoryBytes),
      usedBytes: sumKnown(jobs, ({ usedBytes }) => usedBytes),
      rogueBytes: sumKnown(trees, ({ holdings }) => holdings.rssBytes) ?? 0,
    });
  });
}

/** Everything that is not one node's. */
export function fleetSamples(
  fleet: Fleet,
  usage: FleetUsage,
  liveJobs: MeasuredJob[],
  isTracked: (job: string) => boolean,
): Sample[] {
  const schedulers = answeringSchedulers(fleet);
  const pending = schedulers.flatMap(({ jobs }) => jobs.filter(({ phase }) => phase === 'pending'));
  const cluster = sample('cluster', '', clusterFigures(fleet, usage, schedulers));
  cluster.figures.judged = Number(canJudge(fleet));
  return [
    cluster,
    ...schedulers.flatMap(vitalSamples),
    ...queueViews(schedulers, liveJobs).map(queueSample),
    ...jobSamples(liveJobs, pending, isTracked),
    ...userSamples(fleet, liveJobs),
  ];
}
