import type { z } from 'zod';
import type { Output } from '../../../shared/contract';
import {
  type dashboardRoutes,
  JOB_SETS,
  type JobDetail,
  type JobFlag,
  type JobRow,
  type JobSet,
  type JobSort,
} from '../../../shared/contract/dashboard';
import { foldHostList } from '../../../shared/hosts/hostlist';
import { accountOf, arrayOf, type Job, stageOf } from '../../../shared/scheduler';
import { wordsOf } from '../../../shared/words';
import type { Fleet } from '../../fleet/fleet';
import { jobContainersQuery } from './container-usage';
import { elapsedSecondsOf, flagsOf, lastBusyOf } from './job-flags';
import { allJobs, fleetUsage, isAnswering, type MeasuredJob, measureJobs } from './job-usage';

type JobsQuery = z.output<(typeof dashboardRoutes)['dashboard.jobs']['input']>;

interface Entry extends MeasuredJob {
  flags: JobFlag[];
  elapsedSeconds: number | null;
}

const { compare: compareText } = new Intl.Collator('en', { numeric: true });

const SORT_KEYS: Record<JobSort, (entry: Entry) => string | number | null> = {
  id: ({ job }) => job.id,
  name: ({ job }) => job.name,
  user: ({ job }) => job.user,
  queue: ({ job }) => job.queue,
  state: ({ job }) => job.state,
  // Among the flagged, idle GPUs come first, and then those that tie up most.
  flags: ({ job: { allocated }, flags }) =>
    flags.length === 0
      ? null
      : (flags.includes('idle-gpus') ? 1e9 * (allocated.gpus ?? 0) : 0) + (allocated.cores ?? 0),
  nodeCount: ({ job }) => job.nodes.length,
  elapsedSeconds: ({ elapsedSeconds }) => elapsedSeconds,
  usedCores: ({ usedCores }) => usedCores,
  usedBytes: ({ usedBytes }) => usedBytes,
  usedGpus: ({ usedGpus }) => usedGpus,
};

/** A job's clock stands at its scheduler's last answer while that gives no more. */
function clockOf({ schedulers }: Fleet, now: number): (job: Job) => number {
  const silent = schedulers.views().filter(({ status }) => !isAnswering(status));
  return (job) => silent.find(({ status }) => status.kind === job.scheduler)?.status.askedAt ?? now;
}

function entryOf(fleet: Fleet, measured: MeasuredJob, clock: (job: Job) => number): Entry {
  const now = clock(measured.job);
  const flags = flagsOf(measured, now, lastBusyOf(fleet).get(measured.job.id));
  return { ...measured, flags, elapsedSeconds: elapsedSecondsOf(measured.job, now) };
}

function rowOf(fleet: Fleet, { job, usage, hasContainers: _, ...figures }: Entry): JobRow {
  const { aliases: _aliases, details: _details, nodes, ...fields } = job;
  return {
    ...fields,
    ...figures,
    hosts: foldHostList(fleet.schedulers.hostsOf(job)),
    nodeCount: nodes.length,
    account: accountOf(job),
    peakBytes: usage.peakBytes,
    throttledSeconds: usage.throttledSeconds,
    oomKills: usage.oomKills,
    swapBytes: usage.swapBytes,
    majorFaults: usage.majorFaults,
  };
}

function matches({ job, flags }: Entry, words: string[]): boolean {
  if (words.length === 0) return true;
  const text = [job.id, job.name, job.user, accountOf(job), job.queue, job.state, ...job.nodes, ...flags]
    .join(' ')
    .toLowerCase();
  return words.every((word) => text.includes(word));
}

/** What was not measured comes last either way, and ties go by id so that rows hold still. */
function sorted(entries: Entry[], sort: JobSort, descending: boolean): Entry[] {
  const keyOf = SORT_KEYS[sort];
  return entries.toSorted((first, second) => {
    const [a, b] = [keyOf(first), keyOf(second)];
    const byId = (): number => compareText(first.job.id, second.job.id);
    if (a === null || b === null) return Number(a === null) - Number(b === null) || byId();
    const order = typeof a === 'number' && typeof b === 'number' ? a - b : compareText(String(a), String(b));
    return (descending ? -order : order) || byId();
  });
}

export async function jobPage(
  fleet: Fleet,
  query: JobsQuery,
  now: number,
): Promise<Output<'dashboard.jobs'>> {
  const usage = await fleetUsage(fleet);
  const { user, offset, limit } = query;
  const words = wordsOf(query.filter);
  const jobs = allJobs(fleet).filter((job) => job.user === (user ?? job.user));
  const clock = clockOf(fleet, now);
  const entries = (await measureJobs(usage, jobs))
    .map((measured) => entryOf(fleet, measured, clock))
    .filter((entry) => matches(entry, words));
  const inSet = (set: JobSet): Entry[] =>
    entries.filter(({ job, flags }) =>
      set === 'flagged' ? flags.length > 0 : stageOf(job) === (set === 'live' ? 'running' : set),
    );
  const countOf = (set: JobSet): number => inSet(set).reduce((count, { job }) => count + (job.tasks ?? 1), 0);
  const listed = inSet(query.set);
  return {
    total: listed.length,
    offset,
    rows: sorted(listed, query.sort, query.descending)
      .slice(offset, offset + limit)
      .map((entry) => rowOf(fleet, entry)),
    counts: Object.fromEntries(JOB_SETS.map((set) => [set, countOf(set)])) as Record<JobSet, number>,
  };
}

/** The id of an array's waiting tasks changes as they start. */
function isRestOf(job: Job, id: string): boolean {
  return job.tasks !== undefined && /[[*-]/.test(id) && arrayOf(job) === arrayOf({ ...job, id });
}

/** By its id, or by what a node calls it. */
export async function jobDetail(fleet: Fleet, id: string, now: number): Promise<JobDetail | null> {
  const jobs = allJobs(fleet);
  const job =
    jobs.find((each) => each.id === id) ??
    jobs.find(({ aliases }) => aliases.includes(id)) ??
    jobs.find((each) => isRestOf(each, id));
  const [measured] = job ? await measureJobs(await fleetUsage(fleet), [job]) : [];
  if (!job || !measured) return null;
  const containers = (await fleet.ask(jobContainersQuery, [job.id, ...job.aliases])).flat();
  const hosts = job.phase === 'live' ? fleet.schedulers.hostsOf(job) : [];
  for (const host of hosts) fleet.nodes.get(host)?.attend();
  return {
    ...rowOf(fleet, entryOf(fleet, measured, clockOf(fleet, now))),
    details: job.details,
    containers: containers.sort((a, b) => a.order - b.order).map(({ view }) => view),
    unmeasuredNodes:
      job.phase === 'live'
        ? job.nodes.length - hosts.filter((host) => fleet.nodes.get(host)?.state === 'live').length
        : 0,
  };
}
