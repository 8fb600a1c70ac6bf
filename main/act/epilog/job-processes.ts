import { isShortLived } from '../../../shared/short-lived';
import type { JudgedNode } from '../../fleet/judged-node';
import { ancestorsOf } from '../../node/model/ancestry';
import type { Process } from '../../node/model/snapshot';
import { ownersIn } from '../../rules/owners';
import { isHeldBy } from '../../rules/tenancy';
import type { Allocation } from '../../schedulers/evidence';
import { hasEnded } from '../reap/reap-scope';

export type JobNames = Pick<Allocation, 'id' | 'aliases'> & Partial<Pick<Allocation, 'endedAt'>>;

const STEP_TITLE = /^slurmstepd: \[(\w+)\./;

export function isCalled({ id, aliases }: JobNames, name: string | null | undefined): boolean {
  return name === id || aliases.some((alias) => alias === name);
}

function livingOn({ snapshot }: JudgedNode): Process[] {
  return [...(snapshot?.processes.values() ?? [])].filter(
    (process) => !hasEnded(process) && !isShortLived(process),
  );
}

/** Monotonic. */
function startOf({ snapshot }: JudgedNode, { startSeconds }: Process): number {
  return snapshot ? snapshot.receivedAt - (snapshot.uptimeSeconds - startSeconds) * 1000 : NaN;
}

/** A user can name a process anything. */
function isStep(node: JudgedNode, process: Process): boolean {
  if (process.name !== 'slurmstepd') return false;
  return process.uid === 0 || node.judgements.get(process)?.verdict === 'system';
}

/**
 * Makes a look-up of whether Slurm may still be ending a job's processes here.
 * A step whose title is unread may be that of any job that had not ended when it started.
 */
export function stepsOn(node: JudgedNode): (job: JobNames) => boolean {
  const steps = livingOn(node).filter((process) => isStep(node, process));
  return (job) =>
    steps.some((step) => {
      if (isCalled(job, step.container?.job)) return true;
      if (step.args === null) return startOf(node, step) <= (job.endedAt ?? Infinity);
      return isCalled(job, STEP_TITLE.exec(step.args)?.[1]);
    });
}

function isAllowed(node: JudgedNode, process: Process): boolean {
  const verdict = node.judgements.get(process)?.verdict;
  return verdict === 'managed' || verdict === 'system' || verdict === 'exempt';
}

/** False only if, whatever Slurm would say, the job can have left nothing here. */
export function mayHoldLeftovers(node: JudgedNode, job: JobNames, uid: number): boolean {
  if (!node.snapshot || stepsOn(node)(job)) return true;
  const ownerOf = ownersIn(node.snapshot);
  return livingOn(node).some((process) => {
    if (isCalled(job, process.container?.job)) return true;
    const owner = ownerOf(process);
    return (!owner?.uidIsOwn || owner.uid === uid) && !isAllowed(node, process);
  });
}

/**
 * Makes a look-up of whether a process came from the job. Its cgroup says so; or, outside all jobs' cgroups, it is
 * the owner's and its line began during the job. The latter is only a hint, and the verdict must do the rest.
 */
export function originIn(node: JudgedNode, job: Allocation): (process: Process) => boolean {
  const { snapshot } = node;
  const { startedAt, endedAt, windDownMs = 0 } = job;
  if (!snapshot || endedAt === null) return () => false;
  const ownerOf = ownersIn(snapshot);
  const isOwners = (process: Process): boolean => {
    const owner = ownerOf(process);
    return owner !== null && isHeldBy(job, owner);
  };
  return (process) => {
    const { container } = process;
    if (container?.job) return container.kind === 'slurm' && isCalled(job, container.job);
    if (startedAt === null || !isOwners(process)) return false;
    // Anyone may work on a login node, so being there during a job says nothing.
    if (node.judgements.get(process)?.reason === 'over-limit') return false;
    const line = [process, ...ancestorsOf(snapshot.processes, process)];
    if (line.some((member) => isStep(node, member))) return false;
    const first = line.findLast(isOwners) ?? process;
    const start = startOf(node, first);
    // A job may detach a process while it handles TERM. A login of that time has a parent.
    return start >= startedAt && start <= endedAt + (first.ppid === 1 ? windDownMs : 0);
  };
}

/** Without those that the policy or a live job accounts for. */
export function leftoversOn(node: JudgedNode, job: Allocation): Process[] {
  const isFromJob = originIn(node, job);
  return livingOn(node).filter((process) => !isAllowed(node, process) && isFromJob(process));
}
