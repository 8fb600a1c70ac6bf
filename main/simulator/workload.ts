/** A process to start, with its children. They inherit `uid`, `cgroup` and `tty`. */
export interface Task {
  /** Arguments are separated by spaces. Empty for a kernel thread. */
  command: string;
  /** By default the executable's base name. */
  name?: string;
  uid?: number;
  cgroup?: string;
  tty?: number;
  cores?: number;
  /** Its cores are used by processes that end between samples, and that it does or does not collect. */
  worksIn?: 'children' | 'orphans';
  memoryMiB?: number;
  gpuIndex?: number;
  /** A second. */
  writesMiB?: number;
  /** The file system that it has filled. */
  fills?: string;
  /** The kernel function that it never leaves. */
  stuckIn?: string;
  ignoresTerm?: boolean;
  children?: Task[];
}

export interface CgroupLimits {
  path: string;
  cores: number;
  memoryMiB: number;
  starved: boolean;
}

/** Processes that start and end together: a job's part on one node, a login, a service. */
export interface Workload {
  /** Wall-clock milliseconds. */
  startedAt: number;
  /** The name of the daemon that starts it; by default PID 1. */
  parent?: string;
  tasks: Task[];
  limits?: CgroupLimits;
}
