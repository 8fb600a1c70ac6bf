import type { Judgement } from '../../shared/verdict';
import { memoised } from '../base/memoise';
import { inherited, parentOf } from '../node/model/ancestry';
import type { Process } from '../node/model/snapshot';
import { awaiting } from './doubts';
import type { Jobs } from './jobs';
import { jobInTitle, type Launchers } from './launchers';
import type { NamelessIds } from './nameless';
import type { Owner } from './owners';
import { judgement, type RuleContext } from './rule-context';
import { activeJobsOf, isHeldBy } from './tenancy';

const DUCC_DAEMON = /(?:^|\s)-D(?:ducc\.deploy\.components=(?!uima-as)|activemq\.base)/;

const DUCC_DAEMON_JUDGEMENT = judgement('managed', 'scheduler', "It is one of DUCC's daemons");
const UNREAD_ANCESTOR = awaiting('the owner of one of its ancestors, which may be a scheduler');

/** The pids that schedulers list as their jobs' own (rule 3). */
export function listedProcesses(context: RuleContext): ReadonlyMap<Process, Judgement> {
  const listed = new Map<Process, Judgement>();
  for (const { label, allocations, receivedAt } of context.evidence.answers) {
    for (const allocation of allocations) {
      const { id, pids } = allocation;
      if (pids.length === 0 || !context.isCurrent(allocation)) continue;
      const inJob = judgement('managed', 'in-job', `${label} lists it as a process of job ${id}`, id);
      for (const pid of pids) {
        const process = context.snapshot.processes.get(pid);
        // A process that is younger than the list has only inherited the number.
        if (
          process &&
          Math.min(context.startOf(process), process.firstSeenAt) <= (receivedAt ?? Infinity) + 1000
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
  context: RuleContext,
  jobs: Jobs,
  listed: ReadonlyMap<Process, Judgement>,
  launchers: Launchers,
  nameless: NamelessIds,
): (process: Process) => Judgement | null {
  const { policy, snapshot, evidence } = context;

  const bySchedulerUser = memoised((owner: Owner) => {
    const { name, uid, naming } = owner;
    if (policy.schedulerUsers.has(name.toLowerCase()) || policy.schedulerUsers.has(String(uid))) {
      return judgement('managed', 'scheduler', `It was started by the scheduler's user ${name}`);
    }
    return naming === 'pending' && policy.schedulerUsers.size > 0
      ? UNREAD_ANCESTOR
      : nameless.schedulerUser(owner);
  });

  const queuedFor = memoised((owner: Owner) =>
    evidence.answers
      .filter(({ containerKind }) => containerKind === 'htcondor')
      .flatMap((answer) => activeJobsOf(answer, owner)),
  );

  /** DAGMan, a job of the local universe and the shadow of a job elsewhere all run beside the queue, in no slot. */
  function bySchedd(launcher: Process, childOwner: Owner): Judgement | null {
    const schedd = launcher.name === 'condor_starter' ? parentOf(snapshot.processes, launcher) : launcher;
    if (schedd?.name !== 'condor_schedd' || !launchers.typeOf(schedd)) return null;
    const [first, second] = queuedFor(childOwner);
    if (!first) return null;
    const started = `It was started by condor_schedd for a job of ${childOwner.name}'s`;
    return judgement('managed', 'scheduler', started, second ? null : first.id);
  }

  function byLauncher(launcher: Process, child: Process, childOwner: Owner): Judgement | null {
    const known = launchers.typeOf(launcher);
    if (!known) return null;
    const queued = bySchedd(launcher, childOwner);
    if (queued) return queued;
    const started = `It was started by ${launcher.name}`;

    const { kind } = known;
    const job = jobInTitle(known, launcher);
    // An allocation script may list HTCondor's jobs without their slots.
    const isAsked = kind === 'slurm' || evidence.answers.some(({ containerKind }) => containerKind === kind);
    if (job !== undefined && kind !== null && isAsked) {
      const standing = jobs.standingOf(kind, job, () => [child]);
      if (standing.state === 'undecided') return standing.doubt;
      if (standing.state === 'ended') return null;
      return judgement('managed', 'scheduler', `${started} for ${standing.phrase}`, standing.job);
    }

    const current = evidence.answers
      .filter((answer) => answer.kind === 'command' || answer.containerKind === kind)
      .flatMap(({ allocations }) => allocations)
      .filter((allocation) => allocation.kind === 'job' && context.isCurrent(allocation));
    const owned = current.filter((allocation) => isHeldBy(allocation, childOwner));
    // A job may run under another account than its owner's, such as HTCondor's slot users.
    const [first, second] = owned.length === 0 && known.perJob ? current : owned;
    if (!first) {
      const doubt = judgement(
        'unknown',
        'scheduler-unavailable',
        `${started}, for no job that is known here`,
      );
      if (evidence.mode !== 'none') jobs.launched.add(doubt);
      return doubt;
    }
    return judgement('managed', 'scheduler', `${started} for a job on this node`, second ? null : first.id);
  }

  const lineageOf = inherited(snapshot.processes, (process) => {
    const job = listed.get(process)?.job;
    if (job) return judgement('managed', 'scheduler', `It descends from a process of job ${job}`, job);
    const owner = context.ownerOf(process);
    if (owner === null) return process.pid === 1 ? null : UNREAD_ANCESTOR;
    const parent = parentOf(snapshot.processes, process);
    return (parent && byLauncher(parent, process, owner)) ?? bySchedulerUser(owner);
  });

  return (process) =>
    policy.ducc && DUCC_DAEMON.test(process.args ?? '') ? DUCC_DAEMON_JUDGEMENT : lineageOf(process);
}
