import { groupBy } from '../../shared/group-by';
import type { MadeUpDay } from '../report/history/made-up-days';
import { type AllocationShare, type Day, daysOver, type Share } from '../report/history/store/days';
import type { JobSpell } from '../report/history/store/jobs';
import { projectOf, USERS } from './accounts';
import { drawRequest } from './job-mix';
import { type NodePlan, planNodes } from './layout';
import { Random } from './random';

const DAY_MS = 86_400_000;
const DAYS = 60;
const DAYS_WITH_JOBS = 2;
/** The jobs that are drawn for a day stand for all of it. */
const JOBS_A_DAY = 80;
const GIB = 2 ** 30;

function drawJob(random: Random, node: NodePlan, id: number, { from, to }: Day): JobSpell {
  const job = drawRequest(random, node.partition, 1);
  const endedAt = Math.round(random.between(from, to));
  const [startedAt, seconds] = [endedAt - job.runSeconds * 1000, job.runSeconds];
  return {
    id: String(id),
    scheduler: 'slurm',
    name: job.name,
    user: job.user.name,
    account: projectOf(job.user),
    queue: node.partition.name,
    state: job.starved ? 'OUT_OF_MEMORY' : 'COMPLETED',
    hosts: node.name,
    nodeCount: 1,
    startedAt,
    endedAt,
    from: startedAt,
    lastSeenAt: endedAt,
    cores: job.cores,
    memoryBytes: job.memoryMiB * 2 ** 20,
    gpus: job.gpus,
    peakBytes: Math.round(job.memoryMiB * job.memoryShare * 2 ** 20),
    oomKills: Number(job.starved),
    watchedSeconds: seconds,
    allocatedCoreSeconds: job.cores * seconds,
    usedCoreSeconds: job.cores * job.cpuShare * seconds,
    gpuWatchedSeconds: job.gpus > 0 ? seconds : 0,
    usedGpuSeconds: job.usesGpus ? job.gpus * random.between(0.6, 0.95) * seconds : 0,
  };
}

function allocationsOf(jobs: JobSpell[], coreHours: number): AllocationShare[] {
  const scale = coreHours / jobs.reduce((sum, job) => sum + job.allocatedCoreSeconds, 0);
  return [...groupBy(jobs, ({ user }) => user)].map(([user, own]) => {
    const hours = (read: (job: JobSpell) => number): number =>
      scale * own.reduce((sum, job) => sum + read(job) * job.watchedSeconds, 0);
    return {
      user,
      account: own[0].account ?? '',
      allocatedCoreHours: hours(({ cores }) => cores ?? 0),
      unusedCoreHours: hours((job) => (job.cores ?? 0) - job.usedCoreSeconds / job.watchedSeconds),
      allocatedGibHours: hours(({ memoryBytes }) => (memoryBytes ?? 0) / GIB),
      unusedGibHours: hours(({ memoryBytes, peakBytes }) => ((memoryBytes ?? 0) - (peakBytes ?? 0)) / GIB),
      allocatedGpuHours: hours(({ gpus }) => gpus ?? 0),
      unusedGpuHours: hours((job) => (job.gpus ?? 0) - job.usedGpuSeconds / job.watchedSeconds),
    };
  });
}

function drawRogue(random: Random, node: NodePlan, id: string): Share {
  const hours = random.between(0.5, 12);
  return {
    id,
    user: random.pick(USERS).name,
    node: node.name,
    coreHours: hours * random.between(0.5, 8),
    memoryGibHours: hours * random.between(1, 30),
    gpuHours: node.partition.gpus > 0 ? hours : 0,
  };
}

/** The days before today, as if a service had watched them. A date always gives the same jobs. */
export function simulatePast(nodeCount: number, now: number): MadeUpDay[] {
  const nodes = planNodes(nodeCount, 0);
  const cores = nodes.reduce((sum, { partition }) => sum + partition.cores, 0);
  const days = daysOver(now - (DAYS + 1) * DAY_MS, now).slice(1, -1);
  return days.map((day, index) => {
    const [number, daysAgo] = [Math.round(day.from / DAY_MS), days.length - index];
    const random = new Random(number);
    // The ids stay below those of the running demo.
    const firstId = 40_000 + (number % 100) * JOBS_A_DAY;
    const jobs = Array.from({ length: JOBS_A_DAY }, (_, job) =>
      drawJob(random, random.pick(nodes), firstId + job, day),
    );
    const isWeekend = [0, 6].includes(new Date(day.from).getDay());
    const hours = (day.to - day.from) / 3_600_000;
    // Rogues have grown fewer since they were first looked for.
    const rogueCount = Math.ceil(
      Math.min(nodeCount, 400) * (0.03 + 0.002 * daysAgo) * random.between(0.7, 1.3),
    );
    return {
      ...day,
      hours,
      judged: hours,
      rogues: Array.from({ length: rogueCount }, (_, rogue) =>
        drawRogue(random, random.pick(nodes), `${day.day}:${rogue}`),
      ),
      allocations: allocationsOf(jobs, cores * hours * (isWeekend ? 0.55 : 0.75)),
      jobs: daysAgo <= DAYS_WITH_JOBS ? jobs : [],
    };
  });
}
