import type { ClusterView, QueueView } from '../../../shared/contract/dashboard';
import { groupBy } from '../../../shared/group-by';
import { countJobs, type JobStage, type NodeReport, type SchedulerView } from '../../../shared/scheduler';
import type { Figures } from '../../../shared/series';
import type { Fleet } from '../../fleet/fleet';
import { sumHoldings } from '../../fleet/trees/holdings';
import { rogueHoldingsOf } from '../../fleet/trees/rogue-holdings';
import type { FleetUsage } from './container-usage';
import { rackOf } from './dashboard-map';
import { coresOf, sumKnown } from './dashboard-sums';
import { answeringSchedulers, canJudge, fleetUsage, type MeasuredJob, measureJobs } from './job-usage';

/** The schedulers' words for a node that takes no work. */
const OUT_OF_SERVICE = /down|fail|not_responding|offline|lost|unhealthy|decommission|shutdown|\*$/i;

function available(reports: NodeReport[], resource: 'cores' | 'memoryBytes'): number | null {
  return sumKnown(reports, ({ total, allocated, drained, state }) => {
    const [all, taken] = [total[resource], allocated[resource]];
    if (all === null || taken === null) return null;
    return drained || OUT_OF_SERVICE.test(state) ? 0 : Math.max(0, all - taken);
  });
}

/**
 * Jobs' and runtimes' containers; a service or a user's slice is not what a scheduler would count. YARN counts its
 * own, which takes in nodes out of sight and leaves out what finished applications left behind.
 */
function countContainers({ containers }: FleetUsage, schedulers: SchedulerView[]): number | null {
  const reports = schedulers.flatMap(({ status, nodes }) => (status.kind === 'yarn' ? nodes : []));
  const byYarn = sumKnown(reports, (report) => report.containers);
  const skipped = new Set(['service', 'user', ...(byYarn === null ? [] : ['yarn'])]);
  const seen = containers && (sumKnown(containers, ([kind, count]) => (skipped.has(kind) ? 0 : count)) ?? 0);
  return sumKnown([byYarn, seen], (count) => count);
}

export function clusterFigures(
  fleet: Fleet,
  usage: FleetUsage,
  schedulers: SchedulerView[],
): Figures<'cluster'> {
  const live = [...fleet.nodes.values()].filter(({ state }) => state === 'live');
  const snapshots = live.flatMap(({ snapshot }) => snapshot ?? []);
  const reports = schedulers.flatMap(({ nodes }) => nodes);
  const count = (stage: JobStage): number | null =>
    sumKnown(schedulers, ({ jobs }) => countJobs(jobs, stage));
  const withRogues = live.filter(({ rogues }) => rogues.length > 0);
  // While nothing can be called rogue, a count of none would be a guess.
  const isKnown = withRogues.length > 0 || (live.length > 0 && canJudge(fleet));
  const held = !isKnown ? null : sumHoldings(withRogues.map(rogueHoldingsOf));
  return {
    runningJobs: count('running'),
    pendingJobs: count('pending'),
    containers: countContainers(usage, schedulers),
    totalCores:
      sumKnown(reports, ({ total }) => total.cores) ??
      sumKnown(snapshots, (snapshot) => snapshot.usage.cores),
    allocatedCores: sumKnown(reports, ({ allocated }) => allocated.cores),
    availableCores: available(reports, 'cores'),
    usedCores: coresOf(sumKnown(snapshots, (snapshot) => snapshot.usage.cpuPercent)),
    totalBytes:
      sumKnown(reports, ({ total }) => total.memoryBytes) ??
      sumKnown(snapshots, (snapshot) => snapshot.usage.memoryTotalBytes),
    allocatedBytes: sumKnown(reports, ({ allocated }) => allocated.memoryBytes),
    availableBytes: available(reports, 'memoryBytes'),
    usedBytes: sumKnown(snapshots, (snapshot) => snapshot.usage.memoryUsedBytes),
    liveNodes: live.length,
    rogues: held && sumKnown(live, ({ rogues }) => rogues.length),
    rogueCores: coresOf(held?.cpuPercent),
    rogueBytes: held && held.rssBytes,
    rogueGpus: held && held.gpus,
    rogueCoreHours: held && held.cpuSeconds / 3600,
  };
}

export function measureLiveJobs(usage: FleetUsage, schedulers: SchedulerView[]): Promise<MeasuredJob[]> {
  return measureJobs(
    usage,
    schedulers.flatMap(({ jobs }) => jobs.filter(({ phase }) => phase === 'live')),
  );
}

export function queueViews(schedulers: SchedulerView[], liveJobs: MeasuredJob[]): QueueView[] {
  const byQueue = groupBy(liveJobs, ({ job }) => job.queue);
  return schedulers
    .flatMap(({ queues }) => queues)
    .map((queue) => {
      const jobs = byQueue.get(queue.name) ?? [];
      const used = (figure: 'usedCores' | 'usedBytes'): number | null =>
        queue.runningJobs === 0 ? 0 : sumKnown(jobs, (job) => job[figure]);
      return { ...queue, usedCores: used('usedCores'), usedBytes: used('usedBytes') };
    });
}

export async function clusterView(fleet: Fleet): Promise<ClusterView> {
  const usage = await fleetUsage(fleet);
  const schedulers = answeringSchedulers(fleet);
  const hosts = [...fleet.nodes.values()].map(({ host }) => ({
    host,
    report: fleet.schedulers.reportFor(host.name),
  }));
  return {
    figures: clusterFigures(fleet, usage, schedulers),
    nodeCount: hosts.length,
    drainedNodes: hosts.filter(({ report }) => report?.drained).length,
    racks: new Set(hosts.flatMap(({ host, report }) => rackOf(report?.rack ?? null, host.groups) ?? [])).size,
    queues: queueViews(schedulers, await measureLiveJobs(usage, schedulers)),
    schedulerMode: fleet.schedulers.mode(),
    schedulers: fleet.schedulers.views().map(({ status, vitals }) => ({ ...status, vitals })),
  };
}
