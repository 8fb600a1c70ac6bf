import type { ScheduledNode, SimulatedJob } from './batch-system';
import { jobWorkload } from './job-workload';
import { Machine, type SimulatedProcess } from './machine';
import type { Random } from './random';
import { bootWorkload, kernelWorker, servicesWorkload } from './system-workload';
import type { Workload } from './workload';

export interface Crowding {
  /** Jobs' helper processes and kernel threads pad each node up to this many. */
  processesPerNode: number;
  /** The share of that padding whose counters move in every frame. */
  busyShare: number;
}

const DAY_MS = 86_400_000;
/** What a node has before any padding, roughly. */
const UNPADDED_PROCESSES = 40;

/** Keeps a machine's processes in step with the jobs and rogues that the cluster has put on it. */
export class SimulatedNode {
  readonly machine: Machine;
  private readonly started = new Map<SimulatedJob | Workload, SimulatedProcess[]>();
  private readonly kernelWorkers: SimulatedProcess[] = [];

  constructor(
    readonly plan: ScheduledNode,
    private readonly crowding: Crowding,
    private readonly random: Random,
    now: number,
  ) {
    const bootedAt = now - random.between(3, 40) * DAY_MS;
    this.machine = new Machine(bootedAt, now, plan.partition);
    this.machine.start(bootWorkload(bootedAt));
    this.machine.start(servicesWorkload(bootedAt + 9000));
  }

  catchUp(rogues: Workload[], now: number): void {
    const { machine, started, plan } = this;
    machine.runUntil(now);
    const wanted = new Set([...plan.running, ...rogues]);
    for (const [source, processes] of started) {
      if (wanted.has(source)) continue;
      for (const process of processes) machine.end(process);
      started.delete(source);
    }
    for (const source of wanted) {
      if (!started.has(source)) started.set(source, machine.start(this.workloadOf(source)));
    }
    this.padWithKernelWorkers(now);
  }

  private workloadOf(source: SimulatedJob | Workload): Workload {
    if ('tasks' in source) return source;
    const room = Math.max(0, this.crowding.processesPerNode - UNPADDED_PROCESSES) * 0.7;
    const length = Math.floor((room * source.cores) / this.plan.partition.cores);
    return jobWorkload(
      source,
      this.plan,
      Array.from({ length }, () => this.paddingLoad()),
    );
  }

  private padWithKernelWorkers(now: number): void {
    const { machine, kernelWorkers } = this;
    const missing = this.crowding.processesPerNode - machine.processes.size;
    if (missing < 0) for (const worker of kernelWorkers.splice(missing)) machine.end(worker);
    if (missing <= 0) return;
    const tasks = Array.from({ length: missing }, (_, index) =>
      kernelWorker(kernelWorkers.length + index, this.paddingLoad()),
    );
    for (const worker of machine.start({ tasks, parent: 'kthreadd', startedAt: now }))
      kernelWorkers.push(worker);
  }

  private paddingLoad(): number {
    return this.random.chance(this.crowding.busyShare) ? 0.02 : 0;
  }
}
