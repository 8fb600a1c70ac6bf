export type FindingKind = 'cpu' | 'memory' | 'io' | 'oom' | 'stuck' | 'full';

/** A job, a service, one user's rogues, or one user's other processes. */
export interface Party {
  /** As the finding's text has it. */
  name: string;
  /** Null for a rogue, even in a job's cgroup. */
  job: string | null;
  rogue: boolean;
  /** Those of its processes that matter to the finding, the weightiest first. */
  pids: number[];
}

/** One reason why a node is slow. No verdict rests on it. */
export interface Finding {
  kind: FindingKind;
  /** "job 42 waits for CPU 60% of the time; u2001's rogue (python) takes 7.0 of 8 cores" */
  text: string;
  /** Empty where the cause is not known. */
  culprits: Party[];
  sufferers: Party[];
  /** A look-up that may name the cause has yet to answer. */
  pending?: true;
}

/** The share of the time from which waiting is worth a finding. */
export const STALLED_PERCENT = { cpu: 20, memory: 10, io: 10 };
export type Resource = keyof typeof STALLED_PERCENT;

/** The names of the jobs that these processes, as rogues, make wait. */
export function jobsStalledBy(
  processes: readonly { pid: number }[],
  findings: readonly Finding[] = [],
): string[] {
  const stalled = findings
    .filter(({ culprits }) =>
      culprits.some(({ rogue, pids }) => rogue && processes.some(({ pid }) => pids.includes(pid))),
    )
    .flatMap(({ sufferers }) => sufferers.flatMap(({ job, name }) => (job === null ? [] : [name])));
  return [...new Set(stalled)];
}
