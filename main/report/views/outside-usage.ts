import { groupBy } from '../../../shared/group-by';
import { type Job, type SchedulerKind, stageOf } from '../../../shared/scheduler';
import type { Fleet } from '../../fleet/fleet';
import { type LocalNode, shardQuery } from '../../fleet/shard-query';
import { scanProcesses } from '../../node/model/scan-processes';

/** Their jobs run as the owner, so where the owner runs nothing, neither does the job. */
const RUN_AS_OWNER: readonly SchedulerKind[] = ['slurm', 'pbs', 'gridengine'];

interface Holder extends Pick<Job, 'user' | 'uid'> {
  /** The job's id, then its aliases. */
  names: string[];
}

/** What a job's owner runs on one of its nodes outside every job's container, as after `salloc` and `ssh`. */
export interface OutsideUsage {
  job: string;
  host: string;
  cpuPercent: number;
  cpuSeconds: number;
  memoryBytes: number;
  gpuPercent: number | null;
}

/** Gives nothing for a job whose owner's processes may not all be in sight and measured. */
function usageOn(node: LocalNode, holders: Holder[]): OutsideUsage[] {
  const { host, state, snapshot, judgements } = node;
  if (state !== 'live' || !snapshot || snapshot.facts.partlyVisible !== null) return [];
  if (snapshot.usage.cpuPercent === null) return [];
  const nothing = { host: host.name, cpuPercent: 0, cpuSeconds: 0, memoryBytes: 0, gpuPercent: 0 };
  const usages = new Map(
    holders.map((holder): [Holder, OutsideUsage] => [holder, { ...nothing, job: holder.names[0] ?? '' }]),
  );
  const knowsGpus = node.containers.some((container) => container.figure('gpuPercent') !== null);
  const gpusCounted = new Set<string>();
  scanProcesses(snapshot, (process, keep) => {
    const { uid, container } = process;
    if (uid === null || uid === 0 || (container?.job && container.ownerUid === null)) return;
    const name = snapshot.userNames.get(uid);
    if (name === undefined) for (const holder of holders) if (holder.uid === null) usages.delete(holder);
    const owned = holders.filter((holder) =>
      holder.uid === null ? holder.user === name : holder.uid === uid,
    );
    if (owned.length === 0 || snapshot.ownPids.has(process.pid)) return;
    const { verdict, job = null } = judgements.get(keep()) ?? {};
    if (verdict === 'rogue') return;
    const sharing = verdict === 'managed' && job ? owned.filter(({ names }) => names.includes(job)) : owned;
    const gpus = process.gpus.filter(({ uuid }) => !gpusCounted.has(uuid) && gpusCounted.add(uuid));
    for (const usage of sharing.flatMap((holder) => usages.get(holder) ?? [])) {
      usage.cpuPercent += (process.cpuPercent ?? 0) / sharing.length;
      usage.cpuSeconds += process.cpuSeconds / sharing.length;
      usage.memoryBytes += process.rssBytes / sharing.length;
      // Where GPUs cannot be read, every process seems to hold none.
      if (!knowsGpus) usage.gpuPercent = null;
      for (const { busyPercent } of gpus)
        usage.gpuPercent =
          usage.gpuPercent === null || busyPercent === undefined
            ? null
            : usage.gpuPercent + busyPercent / sharing.length;
    }
  });
  return [...usages.values()];
}

export const outsideUsageQuery = shardQuery('outsideUsage', ({ nodes }, asked: [string, Holder[]][]) =>
  asked.flatMap(([host, holders]) => {
    const node = nodes.get(host);
    return node ? usageOn(node, holders) : [];
  }),
);

/** This reads every process of a node, so `hostsToRead` names only those where containers leave it in doubt. */
export async function outsideUsage(
  fleet: Fleet,
  hostsToRead: (job: Job) => string[],
): Promise<OutsideUsage[]> {
  const asked = fleet.schedulers
    .views()
    .flatMap(({ status, jobs }) => (RUN_AS_OWNER.includes(status.kind) ? jobs : []))
    // Root's work cannot be told from the system's.
    .filter((job) => stageOf(job) === 'running' && job.user !== 'root')
    .flatMap((job) =>
      hostsToRead(job).map((host) => ({
        host,
        holder: { user: job.user, uid: job.uid, names: [job.id, ...job.aliases] },
      })),
    );
  if (asked.length === 0) return [];
  const byHost = [...groupBy(asked, ({ host }) => host)].map(([host, own]): [string, Holder[]] => [
    host,
    own.map(({ holder }) => holder),
  ]);
  return (await fleet.ask(outsideUsageQuery, byHost)).flat();
}
