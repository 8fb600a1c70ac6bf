import type { Judgement } from '../../shared/verdict';
import type { Process } from '../model/snapshot';
import type { ActiveJob } from '../schedulers/evidence';
import { ancestorsOf } from './ancestry';
import type { Hearing } from './hearing';
import type { Owner } from './owners';
import { activeJobsOf } from './tenancy';

/** By the kernel's name, which is cut at 15 characters: the schedulers whose jobs such a program may wait for. */
const CLIENTS = new Map<string, readonly string[]>([
  ...['srun', 'salloc', 'sattach', 'sbatch', 'scrun'].map((name) => [name, ['slurm']] as const),
  ...['qsub', 'qrsh', 'qlogin', 'qsh', 'qmake'].map((name) => [name, ['pbs', 'gridengine']] as const),
  ...['condor_ssh_to_j', 'condor_submit', 'condor_run'].map((name) => [name, ['htcondor']] as const),
  ['bsub', ['lsf']],
]);
const SPARK_DRIVER = ' org.apache.spark.deploy.SparkSubmit ';
const OTHER_CLUSTER = / (?:-M|--clusters?\b)/;

/** A client submits its job within this time of its start. Schedulers give whole seconds, so it may seem to be before. */
const SUBMITS = { fromMs: -3000, untilMs: 120_000 };
/** The members of a pipeline start together. */
const PIPELINE_SECONDS = 1;
/** A program that only waits stays below these. */
const WAITING = { cores: 0.05, startUpSeconds: 2, bytes: 512 * 1024 ** 2 };

interface Tie {
  job: string | null;
  /** "job 42", or the like. */
  phrase: string;
  /** It rests on a live job that this very process submitted or names, so it ends with that job. */
  certain: boolean;
}

function schedulersOf({ name, args }: Process): readonly string[] | undefined {
  return name === 'java' && args?.includes(SPARK_DRIVER) ? ['yarn'] : CLIENTS.get(name);
}

function tieTo([first, ...rest]: readonly ActiveJob[], certain: boolean): Tie | null {
  if (!first) return null;
  const others = rest.length > 0 ? ` or one of ${rest.length} more` : '';
  return { job: first.id, phrase: `job ${first.id}${others}`, certain };
}

function tieOf(hearing: Hearing, client: Process, owner: Owner): Tie | null {
  const kinds = schedulersOf(client) ?? [];
  const asked = hearing.evidence.testimonies.filter(
    ({ kind, containerKind }) => kind === 'command' || kinds.includes(containerKind ?? kind),
  );
  const jobs = asked.flatMap((testimony) => activeJobsOf(testimony, owner));

  // An srun under salloc works in the job that salloc submitted.
  const starts = [client, ...ancestorsOf(hearing.snapshot.processes, client).filter(schedulersOf)].map(
    (process) => hearing.startOf(process),
  );
  const delayOf = ({ submittedAt }: ActiveJob): number =>
    Math.min(
      ...starts.map((start) => {
        const delay = (submittedAt ?? Infinity) - start;
        return delay >= SUBMITS.fromMs && delay <= SUBMITS.untilMs ? Math.abs(delay) : Infinity;
      }),
    );
  const words = new Set(client.args?.match(/(?<=^| |--jobid=)[\w+]+(?=\.\d| |$)/g));
  const mayName = client.name !== 'java' && (client.name !== 'srun' || client.args?.includes('--jobid'));
  const own = [
    ...jobs.filter(({ id, aliases }) => mayName && [id, ...aliases].some((name) => words.has(name))),
    ...jobs.filter((job) => delayOf(job) < Infinity).sort((a, b) => delayOf(a) - delayOf(b)),
  ];
  const tie =
    tieTo(own.filter(({ live }) => live).slice(0, 1), true) ??
    tieTo(own.slice(0, 1), false) ??
    tieTo(jobs, false);
  if (tie) return tie;

  const isRuledOut =
    asked.length > 0 &&
    !OTHER_CLUSTER.test(client.args ?? '') &&
    asked.every(
      ({ doubt, requestedAt }) => doubt === null && (requestedAt ?? -Infinity) >= client.firstSeenAt,
    );
  return isRuledOut ? null : { job: null, phrase: 'a job that the console cannot see', certain: false };
}

function onlyWaits({ snapshot }: Hearing, { cpuSeconds, startSeconds, rssBytes, gpus }: Process): boolean {
  const allowed = WAITING.startUpSeconds + WAITING.cores * (snapshot.uptimeSeconds - startSeconds);
  return cpuSeconds <= allowed && rssBytes <= WAITING.bytes && gpus.length === 0;
}

/** Whether the end of `other`, which is no ancestor, could end the client or its job. */
function supports(other: Process, client: Process): boolean {
  if (other.ppid === client.pid) return true;
  if (other.uid !== client.uid) return false;
  const isPiped =
    other.ppid === client.ppid &&
    other.session === client.session &&
    Math.abs(other.startSeconds - client.startSeconds) <= PIPELINE_SECONDS;
  // A user's systemd stops all its units when it ends.
  const [, manager] = /^(.*\/user@\d+\.service\/)init\.scope$/.exec(other.cgroup ?? '') ?? [];
  return isPiped || (manager !== undefined && !!client.cgroup?.startsWith(manager));
}

/**
 * A job elsewhere ends with the client that waits for it here. This puts a caution on such clients and on what they
 * depend on. Anyone can name a process srun, so without a certain tie only processes that do next to nothing get one.
 */
export function cautionJobClients(
  hearing: Hearing,
  suspects: Iterable<Process>,
  judgements: Map<Process, Judgement>,
): void {
  const isAtRisk = (process: Process): boolean => {
    const given = judgements.get(process);
    return (
      given !== undefined && (given.verdict === 'rogue' || given.reason === 'too-young') && !given.caution
    );
  };
  const atRisk = [...suspects].filter(isAtRisk);
  if (!atRisk.some((process) => judgements.get(process)?.verdict === 'rogue')) return;

  const { processes } = hearing.snapshot;
  const caution = (process: Process, { job, phrase, certain }: Tie, role: string): void => {
    const given = judgements.get(process);
    if (!given || !isAtRisk(process) || !(certain || onlyWaits(hearing, process))) return;
    const fact = `${role} ${certain ? 'waits' : 'may be waiting'} for ${phrase}`;
    judgements.set(process, {
      ...given,
      job: given.reason === 'job-ended' ? given.job : (job ?? given.job),
      explanation: `${given.explanation}; ${fact}`,
      caution: `Ending it could end a job: ${fact}`,
    });
  };

  const clients: [Process, Tie][] = [];
  for (const process of processes.values()) {
    const owner = schedulersOf(process) && hearing.ownerOf(process);
    const verdict = owner && judgements.get(process)?.verdict;
    const tie =
      owner && verdict !== 'managed' && verdict !== 'system' ? tieOf(hearing, process, owner) : null;
    if (tie && (tie.certain || onlyWaits(hearing, process))) clients.push([process, tie]);
  }
  for (const [client, tie] of clients) caution(client, tie, 'it');
  for (const [client, tie] of clients) {
    const role = `${client.name} (PID ${client.pid}) depends on it, and`;
    for (const ancestor of ancestorsOf(processes, client)) caution(ancestor, tie, role);
    for (const other of atRisk) if (supports(other, client)) caution(other, tie, role);
  }
}
