import { foldHostList } from '../../shared/hosts/hostlist';
import { JOB_FIELDS } from '../schedulers/slurm/jobs';
import { projectOf } from './accounts';
import type { ScheduledNode, SimulatedJob } from './batch-system';
import type { SimulatedCluster } from './cluster';
import type { ScriptRun, StandIn } from './script-run';

/** Each kind of request, with its usual time in microseconds. */
const REQUESTS = {
  REQUEST_SUBMIT_BATCH_JOB: 2400,
  REQUEST_JOB_INFO: 1500,
  REQUEST_COMPLETE_BATCH_SCRIPT: 820,
  REQUEST_NODE_INFO: 610,
  MESSAGE_EPILOG_COMPLETE: 260,
  MESSAGE_NODE_REGISTRATION_STATUS: 140,
};

function epoch(at: number | null): string {
  return at === null ? 'N/A' : String(Math.floor(at / 1000));
}

function jobLine(job: SimulatedJob, marker: string): string {
  const { nodeCount, startedAt, endedAt } = job;
  const gpus = job.gpus > 0 ? `,gres/gpu=${job.gpus * nodeCount}` : '';
  const fields: Record<(typeof JOB_FIELDS)[number], string | number> = {
    JobID: job.id,
    JobArrayID: job.id,
    UserName: job.user.name,
    UserID: job.user.uid,
    Partition: job.partition.name,
    State: startedAt === null ? 'PENDING' : endedAt === null ? 'RUNNING' : 'COMPLETED',
    NodeList: foldHostList(job.placements.map(({ node }) => node.name)),
    StartTime: epoch(startedAt),
    EndTime: epoch(endedAt),
    TimeLimit: `${job.timeLimitSeconds / 60}:00`,
    'tres-alloc': `cpu=${job.cores * nodeCount},mem=${job.memoryMiB * nodeCount}M,node=${nodeCount}${gpus}`,
    Account: projectOf(job.user),
    Reason: startedAt === null ? 'Resources' : 'None',
    Name: job.name,
  };
  return JOB_FIELDS.map((name) => `${fields[name]}|${marker}|`).join('');
}

function gpuLine({ id, placements, cores, memoryMiB }: SimulatedJob): string {
  const shares = placements.map(
    ({ node, gpuIndexes }) =>
      ` Nodes=${node.name} CPU_IDs=0-${cores - 1} Mem=${memoryMiB} GRES=gpu:${gpuIndexes.length}(IDX:${gpuIndexes.join()})`,
  );
  return `JobId=${id}${shares.join('')}`;
}

function nodeLine(node: ScheduledNode, downSince: number): string {
  const { name, partition, freeCores, freeGpus, running, offline } = node;
  const load = running.size === 0 ? 'IDLE' : freeCores === 0 ? 'ALLOCATED' : 'MIXED';
  const trouble = node.drain ?? (offline ? { reason: 'Not responding', at: downSince } : null);
  return [
    `NodeName=${name} CPUAlloc=${partition.cores - freeCores} CPUTot=${partition.cores}`,
    partition.gpus > 0
      ? `Gres=gpu:${partition.gpus} GresUsed=gpu:${partition.gpus - freeGpus.length}`
      : 'Gres=(null)',
    `RealMemory=${partition.memoryMiB} AllocMem=${[...running].reduce((sum, job) => sum + job.memoryMiB, 0)}`,
    `State=${offline ? 'DOWN' : load}${node.drain ? '+DRAIN' : ''} Partitions=${partition.name}`,
    ...(trouble ? [`Reason=${trouble.reason} [root@${epoch(trouble.at)}]`] : []),
  ].join(' ');
}

function diagnostics(cluster: SimulatedCluster): string[] {
  const now = cluster.now();
  const seconds = 3600 + Math.floor((now - cluster.startedAt) / 1000);
  const around = (usual: number): number => Math.round(usual * (1 + 0.2 * Math.sin(now / 70_000 + usual)));
  return [
    `sdiag output at ${new Date(now).toUTCString()} (${epoch(now)})\n`,
    `Main schedule statistics (microseconds):\n\tTotal cycles: ${seconds}\n\tMean cycle: ${around(3100)}\n`,
    `Backfilling stats\n\tTotal cycles: ${Math.floor(seconds / 30)}\n\tMean cycle: ${around(7600)}\n`,
    'Remote Procedure Call statistics by message type',
    ...Object.entries(REQUESTS).map(
      ([name, usual], index) =>
        `\t${name} ( ${2001 + index}) count:${Math.floor((seconds * 500) / usual)} ave_time:${around(usual)}`,
    ),
  ];
}

function printSections({ print, variables }: ScriptRun, sections: Record<string, string[]>): number {
  print(
    Object.entries({ ...sections, end: [] }).flatMap(([name, lines]) => [
      `\n${variables.marker} ${name}`,
      ...lines,
    ]),
  );
  return 0;
}

/** Answers as main/schedulers/slurm/ask.sh does. */
export const slurmQuery: StandIn = (run) => {
  const { cluster, variables } = run;
  const batch = cluster.scheduler();
  const jobs = [...batch.jobs];
  return printSections(run, {
    config: ['MinJobAge = 300 sec', 'PrivateData = none', 'SlurmUser = slurm(64030)'],
    uid: ['0'],
    now: [epoch(cluster.now())],
    busy: batch.nodes.filter(({ running }) => running.size > 0).map(({ name }) => name),
    sluid: [],
    sdiag: diagnostics(cluster),
    jobs: jobs.map((job) => jobLine(job, variables.marker ?? '')),
    gpus: jobs.filter((job) => job.gpus > 0 && job.startedAt !== null && job.endedAt === null).map(gpuLine),
    nodes: batch.nodes.map((node) => nodeLine(node, cluster.startedAt - 5_400_000)),
    reservations: [],
  });
};

export const slurmDrain: StandIn = (run) => {
  const { node: name = '', state, reason = '' } = run.variables;
  const node = run.cluster.plans.get(name);
  if (node === undefined) throw new Error('slurm_update error: Invalid node name specified');
  node.drain = state === 'DRAIN' ? { reason, at: run.cluster.now() } : null;
  return printSections(run, {});
};
