import { USERS, type Account } from './accounts';
import type { Partition } from './layout';
import type { Random } from './random';

/** What a user submits. Cores, memory and GPUs are per node. */
export interface JobRequest {
  name: string;
  command: string;
  user: Account;
  partition: Partition;
  nodeCount: number;
  cores: number;
  memoryMiB: number;
  gpus: number;
  runSeconds: number;
  timeLimitSeconds: number;
  /** The parts of its cores and memory that it really uses. */
  cpuShare: number;
  memoryShare: number;
  /** False for one that asked for GPUs and runs on the CPU alone. */
  usesGpus: boolean;
  /** It presses against its limits: throttled, swapping, and losing a task to the OOM killer. */
  starved: boolean;
}

const CPU_PROGRAMS = [
  ['md-equil', '/opt/apps/gromacs/bin/gmx_mpi mdrun -deffnm equil'],
  ['wrf-d02', '/opt/apps/wrf/bin/wrf.exe'],
  ['relax', '/opt/apps/qe/bin/pw.x -in relax.in'],
  ['align', '/opt/apps/bwa/bin/bwa mem ref.fa reads_1.fq reads_2.fq'],
  ['cavity', '/opt/apps/openfoam/bin/simpleFoam -parallel'],
  ['bootstrap', '/usr/lib/R/bin/exec/R --no-echo --file=bootstrap.R'],
  ['etl', '/usr/lib/jvm/java-17/bin/java -Xmx24g -jar etl.jar'],
] as const;

const GPU_PROGRAMS = [
  ['finetune', '/opt/conda/bin/python finetune.py --config base.yaml'],
  ['fold', '/opt/conda/bin/python predict.py --fasta targets.fa'],
] as const;

export function drawRequest(random: Random, partition: Partition, largestJob: number): JobRequest {
  const [name, command] = random.pick<readonly [string, string]>(
    partition.gpus > 0 ? GPU_PROGRAMS : CPU_PROGRAMS,
  );
  const nodeCount = Math.min(largestJob, random.pick([1, 1, 1, 1, 1, 2, 2, 4]));
  const part = random.pick([0.25, 0.25, 0.5, 0.5, nodeCount > 1 ? 1 : 0.25]);
  const runSeconds = Math.round(random.chance(0.4) ? random.between(90, 600) : random.between(1800, 20_000));
  const temper = random.between(0, 1);
  const idle = temper < 0.05;
  const starved = temper > 0.96;
  const overdue = temper > 0.93 && !starved;
  return {
    name: idle ? 'notebook' : name,
    command: idle ? '/opt/conda/bin/python -m jupyterlab --no-browser' : command,
    // Squaring makes a few users heavy and the rest occasional.
    user: random.pick(USERS.slice(0, Math.ceil(USERS.length * random.between(0.4, 1) ** 2))),
    partition,
    nodeCount,
    cores: partition.cores * part,
    memoryMiB: partition.memoryMiB * part * 0.875,
    gpus: partition.gpus * part,
    runSeconds,
    timeLimitSeconds: overdue ? Math.ceil(runSeconds / 120) * 60 : Math.ceil(runSeconds / 1200) * 1800,
    cpuShare: idle ? 0.001 : starved ? 0.99 : random.between(0.45, 0.95),
    memoryShare: idle ? 0.01 : starved ? 0.97 : random.between(0.15, 0.75),
    usesGpus: temper > 0.2,
    starved,
  };
}
