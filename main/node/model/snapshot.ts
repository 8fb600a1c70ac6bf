import type { ContainerIdentity, ContainerView } from '../../../shared/container';
import type { ProcessFigures } from '../../../shared/figures';
import type { NodeUsage, Privilege } from '../../../shared/node';
import type { GpuUse } from '../../../shared/process';
import type { ListedNames } from '../../config/policy/listed-names';
import type { NodeFacts } from '../parse/facts';

/** One object for the life of an identity, updated in place. Times are the console's monotonic milliseconds. */
export interface Process extends ProcessFigures {
  readonly pid: number;
  readonly startTicks: number;
  ppid: number;
  session: number;
  /** The controlling terminal's device number; 0 for none. */
  tty: number;
  /** The kernel's short name, which the process can set to anything. */
  name: string;
  state: string;
  kernelThread: boolean;
  nice: number;
  /** The real uid. Null if it could not be read. */
  uid: number | null;
  /** The real and supplementary groups. */
  gids: readonly number[];
  /**
   * Null until read, which may be never on dead NFS. `args` is all arguments joined by spaces, and is empty only
   * for a kernel thread or a process that has wiped them.
   */
  executable: string | null;
  args: string | null;
  /** The cgroup path that says most about where the process belongs. */
  cgroup: string | null;
  /** Its distinct paths over all hierarchies. Empty until read. */
  cgroups: readonly string[];
  container: ContainerIdentity | null;
  gpus: readonly GpuUse[];
  /** Seconds after the node's boot. Its age is the snapshot's `uptimeSeconds` less this. */
  readonly startSeconds: number;
  /** When the first frame that held it arrived. */
  readonly firstSeenAt: number;
  /** The number of the last frame that read its owner and cgroup. */
  inspectedIn: number;
  /** For a row of short-lived processes, how long they have kept coming with no allocation. */
  lastedSeconds?: number;
}

/**
 * Anyone can imitate a collector, so one is `confirmed` only if its account is this console's, or one that sudo lets
 * kill as root. It is `pending` until sudo has answered.
 */
export type ConsoleStanding = 'confirmed' | 'pending' | 'unconfirmed';

export interface NodeSnapshot {
  facts: NodeFacts;
  privilege: Privilege;
  frame: number;
  /** Monotonic. Every process here was alive at some moment after `requestedAt`. */
  requestedAt: number;
  receivedAt: number;
  /** Wall clock. */
  sampledAt: number;
  uptimeSeconds: number;
  /** When PID 1 started, which in a container is later than the boot. */
  initStartSeconds: number;
  /** The start of the youngest process that this link has shown. */
  newestStartTicks: number;
  usage: NodeUsage;
  /** A PID names one process within one frame; across frames, compare `startTicks` too. */
  processes: ReadonlyMap<number, Process>;
  /** The same processes, where they are packed. `scanProcesses` reads these faster. */
  columns?: ProcessRows;
  /** A process's part of its cgroup's memory. Absent where only RSS is at hand. */
  memoryOf?(process: Process): number;
  /** The collector, its helpers, the console's other commands, and the connection that carries them. */
  ownPids: ReadonlySet<number>;
  /** By PID, the same for whatever looks like another console. */
  otherConsoles?: ReadonlyMap<number, ConsoleStanding>;
  containers: ReadonlyMap<string, ContainerView>;
  /** The uids of the Docker daemons that the login may not ask for names. */
  refusedDockers?: ReadonlySet<number>;
  /** Null: the id has no name. Absent: the look-up has not answered yet. */
  userNames: ReadonlyMap<number, string | null>;
  groupNames: ReadonlyMap<number, string | null>;
  /** Which of the names in the policy the node knows. */
  listedNames?: ListedNames;
}

/** What tells one boot of a machine from another. */
export type BootTimes = Pick<NodeSnapshot, 'facts' | 'initStartSeconds' | 'uptimeSeconds' | 'sampledAt'>;

export interface ProcessRows {
  /** `process` stands for each in turn, and `keep` gives the lasting object. */
  scan(visit: (process: Process, keep: () => Process) => void): void;
}
