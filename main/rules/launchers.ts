import type { JobContainerKind } from '../../shared/container';
import { parentOf } from '../node/model/ancestry';
import type { Process } from '../node/model/snapshot';
import type { Owner } from './owners';
import { isNodeManager } from './programs';
import type { RuleContext } from './rule-context';

/** A scheduler's program that starts a job's processes on a node. */
export interface LauncherType {
  kind: JobContainerKind | null;
  /** It lives only as long as its job. */
  perJob: boolean;
  /** Finds the job in its command line. */
  title?: RegExp;
}

/** By the kernel's name, which is cut at 15 characters. */
const LAUNCHERS = new Map<string, LauncherType>([
  ['slurmstepd', { kind: 'slurm', perJob: true, title: /^slurmstepd: \[(\w+)\./ }],
  ['container-execu', { kind: 'yarn', perJob: true }],
  ['condor_starter', { kind: 'htcondor', perJob: true, title: / -a (slot\d+(?:_\d+)?)(?:[ @]|$)/ }],
  ['condor_schedd', { kind: 'htcondor', perJob: false }],
  ['sge_shepherd', { kind: 'gridengine', perJob: true }],
  ['pbs_mom', { kind: 'pbs', perJob: false }],
  ['sbatchd', { kind: 'lsf', perJob: false }],
]);

export function jobInTitle({ title }: LauncherType, { args }: Process): string | undefined {
  return title?.exec(args ?? '')?.[1];
}

/** The node's own word on which jobs run. A user can name a process anything, so only system accounts' count. */
export class Launchers {
  private found: { byJob: Map<string, Process>; unread: Process[] } | undefined;

  constructor(
    private readonly context: RuleContext,
    private readonly isSystemAccount: (owner: Owner) => boolean,
  ) {}

  typeOf(process: Process): LauncherType | undefined {
    const type = LAUNCHERS.get(process.name);
    return type && this.isSystems(process) ? type : undefined;
  }

  /** One that names the job, runs in its container, or is the parent of a process there. */
  of(kind: JobContainerKind, job: string): Process | undefined {
    return this.survey().byJob.get(`${kind}:${job}`);
  }

  /** Whether one that is old enough to have started these processes has yet to show its title. */
  mayHaveStarted(members: readonly Process[]): boolean {
    return this.survey().unread.some((launcher) =>
      members.some(({ startTicks }) => launcher.startTicks <= startTicks),
    );
  }

  private isSystems(process: Process): boolean {
    const owner = this.context.ownerOf(process);
    return owner !== null && this.isSystemAccount(owner);
  }

  /** Made only once a job proves to be unlisted, which is rare. */
  private survey(): { byJob: Map<string, Process>; unread: Process[] } {
    if (this.found) return this.found;
    const { byJob, unread } = (this.found = { byJob: new Map<string, Process>(), unread: [] as Process[] });
    const { processes } = this.context.snapshot;
    for (const process of processes.values()) {
      if (process.state === 'Z') continue;
      const type = this.typeOf(process);
      const named = type && jobInTitle(type, process);
      if (named) byJob.set(`${type.kind}:${named}`, process);
      if (type?.title && process.args === null) unread.push(process);

      const { container } = process;
      if (!container?.job) continue;
      const launcher = type?.perJob ? process : parentOf(processes, process);
      if (launcher && (this.typeOf(launcher) || (isNodeManager(launcher) && this.isSystems(launcher)))) {
        byJob.set(`${container.kind}:${container.job}`, launcher);
      }
    }
    return this.found;
  }
}
