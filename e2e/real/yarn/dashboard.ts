import { expect, vi } from 'vitest';
import type { YarnCluster } from './cluster';
import type { Setup } from './configuration';
import { PATIENTLY, type Watcher } from './watching';

type Bean = Record<string, number>;

const MIB = 1024 * 1024;
const QUEUES = ['root.default', 'root.science.physics', 'root.science.biology'];
/** As configured, on a cluster of 8 GiB. The fair share is that of the only busy queue, up to its maximum. */
const PHYSICS_SHARES = {
  capacity: {
    capacityPercent: 37.5,
    minShare: { memoryBytes: 3072 * MIB },
    maxShare: { memoryBytes: 4096 * MIB },
    fairShare: null,
  },
  fair: {
    minShare: { cores: 2, memoryBytes: 1024 * MIB },
    maxShare: { cores: 6, memoryBytes: 4096 * MIB },
    fairShare: { memoryBytes: 4096 * MIB },
  },
};
/** The scheduler's own bean, one of its operations, and that one's units in a millisecond. */
const TIMED = {
  capacity: ['CapacitySchedulerMetrics', 'CommitSuccess', 1e6],
  fair: ['FSOpDurations', 'UpdateThreadRun', 1],
} as const;

async function beansOf<Each = Bean>(cluster: YarnCluster, name: string): Promise<Each[]> {
  const query = name.includes(':') ? name : `Hadoop:service=ResourceManager,name=${name}`;
  return (await cluster.ask<{ beans: Each[] }>(`jmx?qry=${query}`)).beans;
}

/** From the cluster's and the queues' metrics, which the product does not read. */
async function ownFigures(cluster: YarnCluster) {
  const { clusterMetrics: own } = await cluster.ask<{ clusterMetrics: Bean }>('ws/v1/cluster/metrics');
  const queues = [];
  for (const name of QUEUES) {
    const levels = name.split('.').map((part, level) => `q${level}=${part}`);
    const [queue] = await beansOf(cluster, `QueueMetrics,${levels.join(',')}`);
    const { AppsRunning, AppsPending, AllocatedMB, AllocatedVCores, PendingMB } = queue!;
    queues.push({
      name,
      runningJobs: AppsRunning,
      pendingJobs: AppsPending,
      allocated: { cores: AllocatedVCores, memoryBytes: AllocatedMB! * MIB },
      demand: { memoryBytes: (AllocatedMB! + PendingMB!) * MIB },
    });
  }
  return {
    figures: {
      runningJobs: own.appsRunning,
      pendingJobs: own.appsPending,
      containers: own.containersAllocated,
      totalCores: own.totalVirtualCores,
      allocatedCores: own.allocatedVirtualCores,
      availableCores: own.availableVirtualCores,
      totalBytes: own.totalMB! * MIB,
      allocatedBytes: own.allocatedMB! * MIB,
      availableBytes: own.availableMB! * MIB,
    },
    queues: queues.toSorted((a, b) => a.name.localeCompare(b.name)),
  };
}

async function ownVitals(cluster: YarnCluster, scheduler: Setup['scheduler']) {
  const [group, name, unitsPerMs] = TIMED[scheduler];
  const [timed] = await beansOf(cluster, group);
  const requests = await beansOf(cluster, 'RpcDetailedActivity*');
  const registrations = requests.find((bean) => bean.RegisterNodeManagerNumOps)!;
  const [memory] = await beansOf<{ HeapMemoryUsage: Bean }>(cluster, 'java.lang:type=Memory');
  const { used, committed, max } = memory!.HeapMemoryUsage;
  return {
    // Answering takes heap, so the free part can only be near.
    heap: {
      freeBytes: expect.toSatisfy((free) => Math.abs(free - (committed! - used!)) < committed! / 10),
      totalBytes: committed,
      maxBytes: max,
    },
    operations: expect.arrayContaining([
      { name, count: timed![`${name}NumOps`], meanMs: timed![`${name}AvgTime`]! / unitsPerMs },
      {
        name: 'Request RegisterNodeManager',
        count: registrations.RegisterNodeManagerNumOps,
        meanMs: registrations.RegisterNodeManagerAvgTime,
      },
    ]),
  };
}

/** For a cluster in which `physics` runs one application of three containers, and holds another back. */
export async function expectDashboardToAgree(
  cluster: YarnCluster,
  watcher: Watcher,
  scheduler: Setup['scheduler'],
): Promise<void> {
  // YARN's metrics lag by up to 10 s, so the two are compared until they meet.
  const compare = async () => {
    await watcher.fleet.schedulers.askNow();
    const view = await watcher.call('dashboard.cluster', {});
    const queues = view.queues.toSorted((a, b) => a.name.localeCompare(b.name));
    const [{ vitals } = { vitals: null }] = view.schedulers;
    expect(vitals).toEqual(await ownVitals(cluster, scheduler));
    expect({ ...view, queues }).toMatchObject(await ownFigures(cluster));
    expect(view.figures).toMatchObject({ runningJobs: 1, pendingJobs: 1, containers: 3, totalCores: 16 });
    expect(queues.at(-1)).toMatchObject(PHYSICS_SHARES[scheduler]);
    expect(vitals?.operations.filter(({ meanMs }) => meanMs! > PATIENTLY.timeout)).toEqual([]);
  };
  await vi.waitFor(compare, { ...PATIENTLY, interval: 1000 });
}
