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
  /** Labelled facts for the detail pane: progress, final status, diagnostics, preemptions… */
  details: Record<string, string>;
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
