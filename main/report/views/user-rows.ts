import type { UserDetail, UserRow } from '../../../shared/contract/dashboard';
import type { UserSummary } from '../../../shared/contract/processes';
import { groupBy } from '../../../shared/group-by';
import { countJobs, heldBy, type Job } from '../../../shared/scheduler';
import type { Fleet } from '../../fleet/fleet';
import { sumKnown } from './dashboard-sums';
import { allJobs } from './job-usage';
import { emptySummary, rankUsers, userOnNodesQuery, usersQuery } from './process-users';

function rowOf(summary: UserSummary, jobs: Job[]): UserRow {
  const live = jobs.filter(({ phase }) => phase === 'live');
  return {
    ...summary,
    runningJobs: countJobs(jobs, 'running'),
    pendingJobs: countJobs(jobs, 'pending'),
    allocatedCores: sumKnown(live, (job) => heldBy(job).cores),
    allocatedBytes: sumKnown(live, ({ allocated }) => allocated.memoryBytes),
  };
}

function jobsByUser(fleet: Fleet): Map<string, Job[]> {
  return groupBy(
    allJobs(fleet).filter(({ phase }) => phase !== 'ended'),
    ({ user }) => user,
  );
}

/** Everyone who has a process on a live node, or a job. */
export async function userRows(fleet: Fleet): Promise<UserRow[]> {
  const users = rankUsers((await fleet.ask(usersQuery, { liveOnly: true })).flat());
  const jobs = jobsByUser(fleet);
  const summaries = new Map(users.map((summary) => [summary.user, summary]));
  return [...new Set([...summaries.keys(), ...jobs.keys()])].map((user) =>
    rowOf(summaries.get(user) ?? emptySummary(user), jobs.get(user) ?? []),
  );
}

export async function userDetail(fleet: Fleet, user: string): Promise<UserDetail | null> {
  const present = (await fleet.ask(userOnNodesQuery, user)).flat().sort((a, b) => a.order - b.order);
  const nodes = present.map(({ summary }) => summary);
  const jobs = jobsByUser(fleet).get(user) ?? [];
  if (nodes.length === 0 && jobs.length === 0) return null;
  return { ...rowOf(rankUsers(nodes)[0] ?? emptySummary(user), jobs), nodes };
}
