import { drawRequest, type JobRequest } from './job-mix';
import type { NodePlan, Partition } from './layout';
import type { Random } from './random';

export interface SimulatedJob extends JobRequest {
  id: number;
  submittedAt: number;
  startedAt: number | null;
  endedAt: number | null;
  placements: { node: ScheduledNode; gpuIndexes: number[] }[];
}

export interface ScheduledNode extends NodePlan {
  running: Set<SimulatedJob>;
  freeCores: number;
  freeGpus: number[];
  drain: { reason: string; at: number } | null;
}

interface Pool {
  partition: Partition;
  nodes: ScheduledNode[];
  pending: SimulatedJob[];
  cursor: number;
}

/** Slurm's default MinJobAge. */
const ENDED_JOBS_KEPT_MS = 300_000;
const TIDE_PERIOD_MS = 600_000;

/** The simulated scheduler. Times are wall-clock milliseconds. */
export class BatchSystem {
  readonly nodes: ScheduledNode[];
  readonly jobs = new Set<SimulatedJob>();
  private readonly pools: Pool[];
  private nextId = 48_200;

  constructor(
    plans: NodePlan[],
    private readonly random: Random,
    now: number,
  ) {
    this.nodes = plans.map((plan) => ({
      ...plan,
      running: new Set(),
      freeCores: plan.partition.cores,
      freeGpus: Array.from({ length: plan.partition.gpus }, (_, index) => index),
      drain: null,
    }));
    this.pools = [...new Set(plans.map((plan) => plan.partition))].map((partition) => ({
      partition,
      nodes: this.nodes.filter((node) => node.partition === partition && !node.offline),
      pending: [],
      cursor: 0,
    }));
    for (const pool of this.pools) this.fill(pool, now, true);
  }

  advance(now: number): void {
    for (const job of this.jobs) {
      if (job.endedAt !== null) {
        if (now - job.endedAt > ENDED_JOBS_KEPT_MS) this.jobs.delete(job);
      } else if (job.startedAt !== null && now >= job.startedAt + job.runSeconds * 1000) this.end(job, now);
    }
    for (const pool of this.pools) this.fill(pool, now, false);
  }

  /** Records a job that ran on this node and ended at the given time. */
  recordPastJob(node: ScheduledNode, endedAt: number): SimulatedJob {
    const request = drawRequest(this.random, node.partition, 1);
    const job = this.submit(request, endedAt - request.runSeconds * 1000);
    return Object.assign(job, {
      startedAt: job.submittedAt,
      endedAt,
      placements: [{ node, gpuIndexes: [] }],
    });
  }

  private submit(request: JobRequest, at: number): SimulatedJob {
    const job = {
      ...request,
      id: this.nextId++,
      submittedAt: at,
      startedAt: null,
      endedAt: null,
      placements: [],
    };
    this.jobs.add(job);
    return job;
  }

  /** Starts jobs up to a level that rises and falls, so that the charts have something to show. */
  private fill(pool: Pool, now: number, alreadyRunning: boolean): void {
    const { partition, nodes, pending } = pool;
    if (nodes.length === 0) return;
    const level = 0.74 + 0.1 * Math.sin((2 * Math.PI * now) / TIDE_PERIOD_MS + partition.cores);
    const keptFree = nodes.length * partition.cores * (1 - (alreadyRunning ? 0.74 : level));
    let free = nodes.reduce((sum, node) => sum + node.freeCores, 0);
    for (let misses = 0; misses < 4;) {
      while (pending.length < 1 + nodes.length / 8)
        pending.push(this.submit(drawRequest(this.random, partition, Math.ceil(nodes.length / 8)), now));
      const job = free > keptFree ? pending.shift() : undefined;
      if (job === undefined) return;
      const age = alreadyRunning ? this.random.between(0.3, 0.9) * job.runSeconds * 1000 : 0;
      if (this.start(job, pool, now - age)) {
        free -= job.cores * job.nodeCount;
      } else {
        pending.push(job);
        misses++;
      }
    }
  }

  private start(job: SimulatedJob, pool: Pool, at: number): boolean {
    const chosen: ScheduledNode[] = [];
    for (let tried = 0; tried < pool.nodes.length && chosen.length < job.nodeCount; tried++) {
      const node = pool.nodes[pool.cursor++ % pool.nodes.length];
      if (node?.drain === null && node.freeCores >= job.cores) chosen.push(node);
    }
    if (chosen.length < job.nodeCount) return false;
    job.startedAt = at;
    job.submittedAt = Math.min(job.submittedAt, at);
    for (const node of chosen) {
      node.running.add(job);
      node.freeCores -= job.cores;
      job.placements.push({ node, gpuIndexes: node.freeGpus.splice(0, job.gpus) });
    }
    return true;
  }

  private end(job: SimulatedJob, now: number): void {
    job.endedAt = now;
    for (const { node, gpuIndexes } of job.placements) {
      node.running.delete(job);
      node.freeCores += job.cores;
      node.freeGpus.push(...gpuIndexes);
    }
  }
}
