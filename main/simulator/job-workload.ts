import type { ScheduledNode, SimulatedJob } from './batch-system';
import type { Task, Workload } from './workload';

export function jobCgroup(job: SimulatedJob): string {
  return `/system.slice/slurmstepd.scope/job_${job.id}`;
}

/** `helperLoads` holds the cores used by each further process that the job runs here. */
export function jobWorkload(job: SimulatedJob, node: ScheduledNode, helperLoads: number[]): Workload {
  const position = job.placements.findIndex((placement) => placement.node === node);
  const gpuIndexes = job.placements[position]?.gpuIndexes ?? [];
  const step = position === 0 ? 'batch' : '0';
  const rankCount = gpuIndexes.length || (job.cpuShare < 0.01 ? 1 : 4);
  const ranks = Array.from({ length: rankCount }, (_, rank): Task => ({
    command: job.command,
    cores: (job.cores * job.cpuShare) / rankCount,
    memoryMiB: (job.memoryMiB * job.memoryShare) / rankCount,
    gpuIndex: job.usesGpus ? gpuIndexes[rank] : undefined,
  }));
  const helpers = helperLoads.map((cores, index): Task => ({
    command: `/opt/conda/bin/python -m io_worker --shard ${index}`,
    cores,
  }));
  const script: Task = {
    command: `/bin/bash /var/spool/slurmd/job${job.id}/slurm_script`,
    name: 'slurm_script',
    uid: job.user.uid,
    cgroup: `${jobCgroup(job)}/step_${step}/user/task_0`,
    children: [...ranks, ...helpers],
  };
  return {
    startedAt: job.startedAt ?? job.submittedAt,
    limits: { path: jobCgroup(job), cores: job.cores, memoryMiB: job.memoryMiB, starved: job.starved },
    tasks: [
      {
        command: `slurmstepd: [${job.id}.${step}]`,
        name: 'slurmstepd',
        cgroup: `${jobCgroup(job)}/step_${step}/slurm`,
        children: [script],
      },
    ],
  };
}
