export const SCHEDULER_KINDS = ['slurm', 'yarn', 'ducc', 'pbs', 'htcondor', 'gridengine', 'command'] as const;
export type SchedulerKind = (typeof SCHEDULER_KINDS)[number];

export interface Resources {
  cores: number | null;
  memoryBytes: number | null;
  gpus: number | null;
}

export interface Job {
  id: string;
  scheduler: SchedulerKind;
  /** What else a node may call it: an array task's raw id, a SLUID. */
  aliases: string[];
  name: string;
  user: string;
  uid: number | null;
  queue: string | null;
  /** A `live` job holds its nodes: running, suspended or configuring. A completing or requeued one has `ended`. */
  phase: 'pending' | 'live' | 'ended';
  /** The scheduler's own word. */
  state: string;
  /** As the scheduler names them. */
  nodes: string[];
  /** Wall-clock milliseconds on the scheduler's clock. */
  startedAt: number | null;
  endedAt: number | null;
  timeLimitSeconds: number | null;
  allocated: Resources;
  /** For a pending array, which is listed once: its waiting tasks. `allocated` is what they ask for together. */
  tasks?: number;
  /** Labelled facts for the detail pane: progress, final status, diagnostics, preemptions… */
  details: Record<string, string>;
}

const SUSPENDED: Partial<Record<SchedulerKind, RegExp>> = {
  slurm: /^(?:SUSPENDED|STOPPED)$/,
  pbs: /^(?:S|U|suspended)$/i,
  htcondor: /^Suspended$/,
  gridengine: /[sST]/,
};

export type JobStage = 'running' | 'suspended' | 'pending' | 'ended';

export function stageOf({ scheduler, phase, state }: Pick<Job, 'scheduler' | 'phase' | 'state'>): JobStage {
  if (phase !== 'live') return phase;
  return SUSPENDED[scheduler]?.test(state) ? 'suspended' : 'running';
}

/** As the scheduler counts them: each task of an array is one. */
export function countJobs(jobs: readonly Job[], stage: JobStage): number {
  return jobs.reduce((count, job) => count + (stageOf(job) === stage ? (job.tasks ?? 1) : 0), 0);
}

/** Slurm gives the CPUs of a suspended job to others, and leaves it its memory. */
export function heldBy(job: Job): Resources {
  return job.scheduler === 'slurm' && job.state === 'SUSPENDED'
    ? { ...job.allocated, cores: 0 }
    : job.allocated;
}

/** What the job is charged to, where its scheduler says. */
export function accountOf({ details }: Pick<Job, 'details'>): string | null {
  return details.Account ?? null;
}

/** A name for all tasks of an array, such as `42_*`, which stays while they start and end. Null for another job. */
export function arrayOf({ scheduler, id }: Pick<Job, 'scheduler' | 'id'>): string | null {
  const start = scheduler === 'slurm' || scheduler === 'gridengine' ? /^\d+[_.]/.exec(id)?.[0] : undefined;
  return start === undefined ? null : `${start}*`;
}

export interface NodeReport {
  /** As the scheduler names it. */
  name: string;
  state: string;
  drained: boolean;
  rack: string | null;
  partitions: string[];
  /** The health report or the reason for a drain, and its time. */
  health: string | null;
  healthAt: number | null;
  total: Resources;
  allocated: Resources;
  containers: number | null;
}

export interface Queue {
  name: string;
  runningJobs: number;
  pendingJobs: number;
  allocated: Resources;
  /** Allocated plus waiting. */
  demand: Resources | null;
  minShare: Resources | null;
  maxShare: Resources | null;
  fairShare: Resources | null;
  headroom: Resources | null;
  maxAllocation: Resources | null;
  capacityPercent: number | null;
}

/** The scheduler's own health, from YARN's JMX or Slurm's sdiag. */
export interface SchedulerVitals {
  heap: { freeBytes: number; totalBytes: number; maxBytes: number | null } | null;
  operations: { name: string; count: number | null; meanMs: number | null }[];
}

export interface SchedulerStatus {
  kind: SchedulerKind;
  label: string;
  state: 'pending' | 'complete' | 'partial' | 'unreachable' | 'stale';
  cause: string | null;
  /** The host or URL that was asked. */
  via: string | null;
  /** Wall-clock milliseconds. */
  askedAt: number | null;
  intervalMs: number;
  canDrain: boolean;
}

/** A scheduler's state with its last answer, for display. Verdicts never use it. */
export interface SchedulerView {
  status: SchedulerStatus;
  jobs: Job[];
  nodes: NodeReport[];
  queues: Queue[];
  vitals: SchedulerVitals | null;
}

/** `searching`: auto has not heard from the nodes yet. `undecided`: it found none, and will not guess. */
export type SchedulerMode = 'none' | 'searching' | 'undecided' | 'asking';
