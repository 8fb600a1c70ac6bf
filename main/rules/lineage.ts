import type { JobContainerKind } from '../../shared/container';
import type { Judgement } from '../../shared/verdict';
import type { Process } from '../model/snapshot';
import { inherited, parentOf } from './ancestry';
import { awaiting } from './doubts';
import { judgement, memoised, type Hearing } from './hearing';
import type { Jobs } from './jobs';
import type { NamelessIds } from './nameless';
import type { Owner } from './owners';
import { isHeldBy } from './tenancy';

/** By the kernel's name, which is cut at 15 characters. One that is `perJob` lives only as long as its job. */
const LAUNCHERS = new Map<string, { kind: JobContainerKind | null; perJob: boolean }>([
  ['slurmstepd', { kind: 'slurm', perJob: true }],
  ['container-execu', { kind: 'yarn', perJob: true }],
  ['condor_starter', { kind: 'htcondor', perJob: true }],
  ['sge_shepherd', { kind: null, perJob: true }],
  ['pbs_mom', { kind: 'pbs', perJob: false }],
  ['sbatchd', { kind: 'lsf', perJob: false }],
]);

const SLURM_STEP_TITLE = /^slurmstepd: \[(\w+)\./;
const DUCC_DAEMON = /(?:^|\s)-D(?:ducc\.deploy\.components=(?!uima-as)|activemq\.base)/;

const DUCC_DAEMON_JUDGEMENT = judgement('managed', 'scheduler', "It is one of DUCC's daemons");
const UNREAD_ANCESTOR = awaiting('the owner of one of its ancestors, which may be a scheduler');

/** The pids that schedulers list as their jobs' own (rule 3). */
export function listedProcesses(hearing: Hearing): ReadonlyMap<Process, Judgement> {
  const listed = new Map<Process, Judgement>();
  for (const { label, allocations, receivedAt } of hearing.evidence.testimonies) {
    for (const { id, pids, endedAt } of allocations) {
      if (pids.length === 0 || !hearing.isWithinGrace(endedAt)) continue;
      const inJob = judgement('managed', 'in-job', `${label} lists it as a process of job ${id}`, id);
      for (const pid of pids) {
        const process = hearing.snapshot.processes.get(pid);
        // A process that is younger than the list has only inherited the number.
        if (
          process &&
          Math.min(hearing.startOf(process), process.firstSeenAt) <= (receivedAt ?? Infinity) + 1000
        ) {
          listed.set(process, inJob);
        }
      }
    }
  }
  return listed;
}

/** Rule 7: `managed`, or `unknown` where an ancestor may yet prove to be a scheduler's. */
export function lineagesIn(
  hearing: Hearing,
  jobs: Jobs,
  listed: ReadonlyMap<Process, Judgement>,
  isSystemAccount: (owner: Owner) => boolean,
  nameless: NamelessIds,
): (process: Process) => Judgement | null {
  const { policy, snapshot, evidence } = hearing;

  const bySchedulerUser = memoised((owner: Owner) => {
    const { name, uid, naming } = owner;
    if (policy.schedulerUsers.has(name.toLowerCase()) || policy.schedulerUsers.has(String(uid))) {
      return judgement('managed', 'scheduler', `It was started by the scheduler's user ${name}`);
    }
    return naming === 'pending' && policy.schedulerUsers.size > 0
      ? UNREAD_ANCESTOR
      : nameless.schedulerUser(owner);
  });

  function byLauncher(launcher: Process, child: Process, childOwner: Owner): Judgement | null {
    const known = LAUNCHERS.get(launcher.name);
    const owner = known && hearing.ownerOf(launcher);
    if (!known || !owner || !isSystemAccount(owner)) return null;
    const started = `It was started by ${launcher.name}`;

    const [, job] = SLURM_STEP_TITLE.exec(launcher.args ?? '') ?? [];
    if (job !== undefined) {
      const standing = jobs.standingOf('slurm', job, () => [child]);
      if (standing.state === 'undecided') return standing.doubt;
      if (standing.state === 'ended') return null;
      return judgement('managed', 'scheduler', `${started} for ${standing.phrase}`, standing.job);
    }

    const current = evidence.testimonies
      .filter(({ kind, containerKind }) => kind === 'command' || containerKind === known.kind)
      .flatMap(({ allocations }) => allocations)
      .filter(({ kind, endedAt }) => kind === 'job' && hearing.isWithinGrace(endedAt));
    const owned = current.filter((allocation) => isHeldBy(allocation, childOwner));
    // A job may run under another account than its owner's, such as HTCondor's slot users.
    const [first, second] = owned.length === 0 && known.perJob ? current : owned;
    if (!first)
      return judgement('unknown', 'scheduler-unavailable', `${started}, for no job that is known here`);
    return judgement('managed', 'scheduler', `${started} for a job on this node`, second ? null : first.id);
  }

  const lineageOf = inherited(snapshot.processes, (process) => {
    const job = listed.get(process)?.job;
    if (job) return judgement('managed', 'scheduler', `It descends from a process of job ${job}`, job);
    const owner = hearing.ownerOf(process);
    if (owner === null) return process.pid === 1 ? null : UNREAD_ANCESTOR;
    const parent = parentOf(snapshot.processes, process);
    return (parent && byLauncher(parent, process, owner)) ?? bySchedulerUser(owner);
  });

  return (process) =>
    policy.ducc && DUCC_DAEMON.test(process.args ?? '') ? DUCC_DAEMON_JUDGEMENT : lineageOf(process);
}
