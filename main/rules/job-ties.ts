import { memoised } from '../base/memoise';
import { inherited, parentOf } from '../node/model/ancestry';
import type { Process } from '../node/model/snapshot';
import type { ActiveJob, NodeAllocations } from '../schedulers/evidence';
import type { Owner } from './owners';
import type { RuleContext } from './rule-context';
import { activeJobsOf } from './tenancy';

type Kinds = readonly string[];

function clientsOf(kinds: Kinds, names: string): [string, Kinds][] {
  return names.split(' ').map((name) => [name, kinds]);
}

/** By the kernel's name, which is cut at 15 characters: the schedulers whose jobs such a program may wait for. */
const CLIENTS = new Map([
  ...clientsOf(['slurm'], 'srun salloc sattach sbatch scrun'),
  ...clientsOf(['pbs', 'gridengine'], 'qsub qrsh qlogin qsh qmake'),
  ...clientsOf(['htcondor'], 'condor_ssh_to_j condor_submit condor_run'),
  ...clientsOf(['lsf'], 'bsub'),
]);
const SPARK_DRIVER = { mark: ' org.apache.spark.deploy.SparkSubmit ', kinds: ['yarn'] };
const OTHER_CLUSTER = / (?:-M|--clusters?\b)/;
const NAMED_JOB = /(?:^\S*sattach(?: -\S+)* |--jobid[= ])(\d[\d_+]*)/;

/** A client submits its job within this time of its start. Schedulers give whole seconds, so it may seem to be before. */
const SUBMITS = { beforeMs: 3000, afterMs: 120_000 };

/** What links a scheduler's client to a job. */
export interface Tie {
  job: string | null;
  /** "job 42", or the like. */
  phrase: string;
  /** It rests on a live job that this very process submitted or names, so it ends with that job. */
  certain: boolean;
}

const UNSEEN: Tie = { job: null, phrase: 'a job that the console cannot see', certain: false };

function schedulersOf({ name, args }: Process): Kinds | undefined {
  return name === 'java' && args?.includes(SPARK_DRIVER.mark) ? SPARK_DRIVER.kinds : CLIENTS.get(name);
}

export function isClient(process: Process): boolean {
  return schedulersOf(process) !== undefined;
}

/** One owner's jobs in the schedulers that a client can use. */
class OwnJobs {
  readonly jobs: ActiveJob[];
  readonly byName: Map<string, ActiveJob>;
  private readonly beforeMs: number;

  constructor(asked: readonly NodeAllocations[], owner: Owner) {
    this.jobs = asked.flatMap((answer) => activeJobsOf(answer, owner));
    this.byName = new Map(this.jobs.flatMap((job) => [job.id, ...job.aliases].map((name) => [name, job])));
    // The scheduler's clock was read at some moment while it was being asked.
    const waits = asked.map(({ requestedAt, receivedAt }) => (receivedAt ?? 0) - (requestedAt ?? 0));
    this.beforeMs = SUBMITS.beforeMs + Math.max(0, ...waits);
  }

  /** The job that was submitted closest to a monotonic second. */
  readonly submittedNear = memoised((second: number) => {
    let nearest: ActiveJob | null = null;
    let least = Infinity;
    for (const job of this.jobs) {
      const delay = (job.submittedAt ?? Infinity) - second * 1000;
      if (delay < -this.beforeMs || delay > SUBMITS.afterMs) continue;
      if (Math.abs(delay) < least || (Math.abs(delay) === least && job.live))
        [nearest, least] = [job, Math.abs(delay)];
    }
    return nearest;
  });
}

/** Makes a look-up of the job that a client waits for. It gives null where the scheduler shows that there is none. */
export function tiesIn(context: RuleContext): (client: Process, owner: Owner) => Tie | null {
  const { processes } = context.snapshot;
  const askedOf = memoised((kinds: Kinds) =>
    context.evidence.answers.filter(
      ({ kind, containerKind }) => kind === 'command' || kinds.includes(containerKind ?? kind),
    ),
  );
  const jobsOf = memoised((kinds: Kinds) => memoised((owner: Owner) => new OwnJobs(askedOf(kinds), owner)));
  const allocatorIn = inherited(processes, (process) => (process.name === 'salloc' ? process : null));

  return (client, owner) => {
    const kinds = schedulersOf(client);
    if (!kinds) return null;
    const { jobs, byName, submittedNear } = jobsOf(kinds)(owner);
    const args = client.args ?? '';
    // An srun under salloc works in salloc's job, and srun forks its helper only once the job has left the queue.
    const parent = parentOf(processes, client);
    const submitter = allocatorIn(parent) ?? (parent?.name === client.name ? parent : client);
    const own =
      byName.get(NAMED_JOB.exec(args)?.[1] ?? '') ??
      submittedNear(Math.round(context.startOf(submitter) / 1000));
    if (own) return { job: own.id, phrase: `job ${own.id}`, certain: own.live };

    const [first] = jobs;
    if (first && jobs.length === 1) return { job: first.id, phrase: `job ${first.id}`, certain: false };
    if (first) return { job: null, phrase: `one of ${owner.name}'s ${jobs.length} jobs`, certain: false };

    const asked = askedOf(kinds);
    const hasSeenIt = ({ doubt, requestedAt }: NodeAllocations): boolean =>
      doubt === null && (requestedAt ?? -Infinity) >= client.firstSeenAt;
    return asked.length > 0 && asked.every(hasSeenIt) && !OTHER_CLUSTER.test(args) ? null : UNSEEN;
  };
}
