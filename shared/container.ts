export const JOB_CONTAINER_KINDS = ['slurm', 'yarn', 'ducc', 'pbs', 'htcondor', 'lsf', 'gridengine'] as const;
export type JobContainerKind = (typeof JOB_CONTAINER_KINDS)[number];

export type ContainerKind =
  | JobContainerKind
  | 'kubernetes'
  | 'docker'
  | 'podman'
  | 'apptainer'
  | 'containerd'
  | 'lxc'
  | 'service'
  | 'user';

export interface ContainerIdentity {
  /** Unique on its node. */
  id: string;
  kind: ContainerKind;
  /** For people: "job 42", "sshd.service", "docker web", or "docker 9f3c1a2b4d5e" until its name is known. */
  name: string;
  /** The job as the node names it: Slurm's raw id or SLUID, a YARN application id. */
  job: string | null;
  /** The user whose own slice holds the container. Null where only root could have made it. */
  ownerUid: number | null;
  /** For people; no verdict rests on it. If `claimed`, it is only the container's own word. */
  starter?: { user: string; claimed: boolean } | undefined;
}

export function describeStarter({ starter }: ContainerIdentity): string | null {
  if (!starter) return null;
  return starter.claimed ? `${starter.user}, by its label` : starter.user;
}

export type FigureSource = 'cgroup-v2' | 'cgroup-v1' | 'proc';

/** A figure that was not measured is null. A limit is also null where there is none. */
export interface ContainerView extends ContainerIdentity {
  processCount: number;
  cpuSeconds: number | null;
  cpuPercent: number | null;
  userSeconds: number | null;
  systemSeconds: number | null;
  throttledSeconds: number | null;
  memoryBytes: number | null;
  cacheBytes: number | null;
  swapBytes: number | null;
  virtualBytes: number;
  majorFaults: number | null;
  oomKills: number | null;
  cpuLimitCores: number | null;
  memoryLimitBytes: number | null;
  sources: { cpu: FigureSource; memory: FigureSource; swap: FigureSource };
}
