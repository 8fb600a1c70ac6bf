import type { z } from 'zod';
import type { Output } from '../../../shared/contract';
import type {
  dashboardRoutes,
  JobDetail,
  JobFlag,
  JobRow,
  JobSet,
  JobSort,
} from '../../../shared/contract/dashboard';
import { foldHostList } from '../../config/inventory/hostlist';
import type { Fleet } from '../../fleet/fleet';
import { fleetUsage, jobContainersQuery } from './container-usage';
import { elapsedSecondsOf, flagsOf } from './job-flags';
import { allJobs, measureJobs, type MeasuredJob } from './job-usage';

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
  // Among the flagged, those that tie up most come first.
  flags: ({ job, flags }) => (flags.length === 0 ? null : (job.allocated.cores ?? 0)),
  nodeCount: ({ job }) => job.nodes.length,
  elapsedSeconds: ({ elapsedSeconds }) => elapsedSeconds,
  usedCores: ({ usedCores }) => usedCores,
  usedBytes: ({ usedBytes }) => usedBytes,
};

function entryOf(measured: MeasuredJob, now: number): Entry {
  return { ...measured, flags: flagsOf(measured, now), elapsedSeconds: elapsedSecondsOf(measured.job, now) };
}

function rowOf(fleet: Fleet, { job, usage, ...figures }: Entry): JobRow {
  const { aliases: _aliases, details: _details, nodes, ...fields } = job;
  return {
    ...fields,
    ...figures,
    hosts: foldHostList(fleet.schedulers.hostsOf(job)),
    nodeCount: nodes.length,
    throttledSeconds: usage.throttledSeconds,
    oomKills: usage.oomKills,
    swapBytes: usage.swapBytes,
    majorFaults: usage.majorFaults,
  };
}

function matches({ job, flags }: Entry, words: string[]): boolean {
  if (words.length === 0) return true;
  const text = [job.id, job.name, job.user, job.queue, job.state, ...job.nodes, ...flags]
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
  const words = query.filter.toLowerCase().split(/\s+/).filter(Boolean);
  const jobs = allJobs(fleet).filter((job) => job.user === (user ?? job.user));
  const entries = (await measureJobs(usage, jobs))
    .map((measured) => entryOf(measured, now))
    .filter((entry) => matches(entry, words));
  const inSet = (set: JobSet): Entry[] =>
    entries.filter(({ job, flags }) => (set === 'flagged' ? flags.length > 0 : job.phase === set));
  const sets = {
    live: inSet('live'),
    flagged: inSet('flagged'),
    pending: inSet('pending'),
    ended: inSet('ended'),
  };
  const { live, flagged, pending, ended } = sets;
  return {
    total: sets[query.set].length,
    offset,
    rows: sorted(sets[query.set], query.sort, query.descending)
      .slice(offset, offset + limit)
      .map((entry) => rowOf(fleet, entry)),
    counts: { live: live.length, flagged: flagged.length, pending: pending.length, ended: ended.length },
  };
}

/** By its id, or by what a node calls it. */
export async function jobDetail(fleet: Fleet, id: string, now: number): Promise<JobDetail | null> {
  const jobs = allJobs(fleet);
  const job = jobs.find((each) => each.id === id) ?? jobs.find(({ aliases }) => aliases.includes(id));
  const [measured] = job ? await measureJobs(await fleetUsage(fleet), [job]) : [];
  if (!job || !measured) return null;
  const containers = (await fleet.ask(jobContainersQuery, [job.id, ...job.aliases])).flat();
  const hosts = job.phase === 'live' ? fleet.schedulers.hostsOf(job) : [];
  for (const host of hosts) fleet.nodes.get(host)?.attend();
  return {
    ...rowOf(fleet, entryOf(measured, now)),
    details: job.details,
    containers: containers.sort((a, b) => a.order - b.order).map(({ view }) => view),
    unmeasuredNodes:
      job.phase === 'live'
        ? job.nodes.length - hosts.filter((host) => fleet.nodes.get(host)?.state === 'live').length
        : 0,
  };
}
