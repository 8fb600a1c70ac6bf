import type { ContainerIdentity, ContainerKind } from '../../../shared/container';
import type { ContainerFigure } from '../../../shared/figures';
import { groupBy } from '../../../shared/group-by';
import { pack, unpack } from '../../base/packed-list';
import { mapInTurns } from '../../base/waiting';
import type { Fleet } from '../../fleet/fleet';
import { type LocalNode, shardQuery } from '../../fleet/shard-query';
import { sumKnown } from './dashboard-sums';

const SUMMED = [
  'cpuPercent',
  'cpuSeconds',
  'memoryBytes',
  'swapBytes',
  'throttledSeconds',
  'oomKills',
  'majorFaults',
  'gpuPercent',
] as const;

/** Of a job's containers on live nodes. A figure that none of them has is null. */
export interface JobUsage extends Record<(typeof SUMMED)[number], number | null> {
  hosts: string[];
  /** With what the kernel saw between samples. */
  peakBytes: number | null;
  /** In any one container. */
  mostThrottledSeconds: number;
  mostSwapBytes: number;
}

export interface FleetUsage {
  /** By what the nodes call the job: one part from each shard that has it. */
  jobs: Map<string, JobUsage[]>;
  /** By the job's id: what its owner runs on its nodes outside containers, where those seem unused. */
  outside?: Map<string, JobUsage[]>;
  /** Null if no node is live. */
  containers: Map<ContainerKind, number> | null;
}

export function usageOf(
  host: string,
  figure: (name: ContainerFigure) => number | null | undefined,
): JobUsage {
  const usage = { hosts: [host] } as JobUsage;
  for (const name of SUMMED) usage[name] = figure(name) ?? null;
  // The kernel's peak counts page cache, which the job does not need.
  const [peak, cache] = [figure('peakMemoryBytes') ?? 0, figure('cacheBytes') ?? Infinity];
  usage.peakBytes = usage.memoryBytes === null ? null : Math.max(usage.memoryBytes, peak - cache);
  usage.mostThrottledSeconds = usage.throttledSeconds ?? 0;
  usage.mostSwapBytes = usage.swapBytes ?? 0;
  return usage;
}

export function sumUsage(parts: readonly JobUsage[]): JobUsage {
  if (parts.length === 1 && parts[0]) return parts[0];
  const most = (figure: 'mostThrottledSeconds' | 'mostSwapBytes'): number =>
    parts.reduce((largest, part) => Math.max(largest, part[figure]), 0);
  const sum = {
    hosts: [...new Set(parts.flatMap(({ hosts }) => hosts))],
    peakBytes: sumKnown(parts, ({ peakBytes }) => peakBytes),
    mostThrottledSeconds: most('mostThrottledSeconds'),
    mostSwapBytes: most('mostSwapBytes'),
  } as JobUsage;
  for (const figure of SUMMED) sum[figure] = sumKnown(parts, (part) => part[figure]);
  if (parts.some(({ gpuPercent }) => gpuPercent === null)) sum.gpuPercent = null;
  return sum;
}

/** A user can give a cgroup of their own a job's name. */
function jobOf({ job, ownerUid }: ContainerIdentity): string | null {
  return ownerUid === null ? job : null;
}

function liveOf(nodes: ReadonlyMap<string, LocalNode>): LocalNode[] {
  return [...nodes.values()].filter(({ state }) => state === 'live');
}

export const usageQuery = shardQuery('usage', ({ nodes }, _: null) => {
  const parts = new Map<string, JobUsage[]>();
  const add = (job: string, usage: JobUsage): void => {
    if (!parts.get(job)?.push(usage)) parts.set(job, [usage]);
  };
  const live = liveOf(nodes);
  const containers = new Map<ContainerKind, number>();
  for (const { host, containers: measured } of live) {
    for (const container of measured) {
      const { kind } = container.identity;
      containers.set(kind, (containers.get(kind) ?? 0) + 1);
      const job = jobOf(container.identity);
      if (job !== null)
        add(
          job,
          usageOf(host.name, (name) => container.figure(name)),
        );
    }
  }
  const jobs = [...parts].map(([job, usages]) => ({ job, usage: sumUsage(usages) }));
  return { jobs: pack(jobs), containers: live.length > 0 ? containers : null };
});

export async function containerUsage(fleet: Fleet): Promise<FleetUsage> {
  const answers = await fleet.ask(usageQuery, null);
  const jobs = new Map<string, JobUsage[]>();
  for (const answer of answers)
    await mapInTurns(
      await unpack(answer.jobs),
      ({ job, usage }) => jobs.get(job)?.push(usage) ?? jobs.set(job, [usage]),
    );
  const counted = answers.flatMap(({ containers }) => (containers ? [[...containers]] : []));
  const byKind = [...groupBy(counted.flat(), ([kind]) => kind)].map(
    ([kind, counts]) => [kind, sumKnown(counts, ([, count]) => count) ?? 0] as const,
  );
  return { jobs, containers: counted.length > 0 ? new Map(byKind) : null };
}

export const jobContainersQuery = shardQuery('jobContainers', ({ nodes }, names: string[]) =>
  liveOf(nodes)
    .filter(({ containers }) => containers.some(({ identity }) => names.includes(jobOf(identity) ?? '')))
    .flatMap(({ host, order, snapshot }) =>
      [...(snapshot?.containers.values() ?? [])]
        .filter((view) => names.includes(jobOf(view) ?? ''))
        .map((view) => ({ order, view: { ...view, host: host.name } })),
    ),
);
