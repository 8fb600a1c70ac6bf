import type { ContainerFigures } from './figures';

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
  | 'user'
  // A cgroup of no known make. It is only charted: no process has it as its container, so no rule sees it.
  | 'cgroup';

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

export interface ContainerView extends ContainerIdentity, ContainerFigures {
  sources: { cpu: FigureSource; memory: FigureSource; swap: FigureSource };
}
