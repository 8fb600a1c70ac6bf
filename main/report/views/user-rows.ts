import type { UserDetail, UserRow } from '../../../shared/contract/dashboard';
import type { UserSummary } from '../../../shared/contract/processes';
import { groupBy } from '../../../shared/group-by';
import type { Job } from '../../../shared/scheduler';
import type { Fleet, FleetNode } from '../../fleet/fleet';
import { sumKnown } from './dashboard-sums';
import { allJobs } from './job-usage';
import { emptySummary, userSummariesOf } from './process-users';

function rowOf(summary: UserSummary, jobs: Job[]): UserRow {
  const live = jobs.filter(({ phase }) => phase === 'live');
  return {
    ...summary,
    runningJobs: live.length,
    pendingJobs: jobs.length - live.length,
    allocatedCores: sumKnown(live, ({ allocated }) => allocated.cores),
    allocatedBytes: sumKnown(live, ({ allocated }) => allocated.memoryBytes),
  };
}

function jobsByUser(fleet: Fleet): Map<string, Job[]> {
  return groupBy(
    allJobs(fleet).filter(({ phase }) => phase !== 'ended'),
    ({ user }) => user,
  );
}

function liveNodes(fleet: Fleet): FleetNode[] {
  return [...fleet.nodes.values()].filter(({ state }) => state === 'live');
}

/** Everyone who has a process on a live node, or a job. */
export function userRows(fleet: Fleet): UserRow[] {
  const jobs = jobsByUser(fleet);
  const summaries = new Map(userSummariesOf(liveNodes(fleet)).map((summary) => [summary.user, summary]));
  return [...new Set([...summaries.keys(), ...jobs.keys()])].map((user) =>
    rowOf(summaries.get(user) ?? emptySummary(user), jobs.get(user) ?? []),
  );
}

export function userDetail(fleet: Fleet, user: string): UserDetail | null {
  const summaryOn = (nodes: FleetNode[]): UserSummary | undefined =>
    userSummariesOf(nodes).find((summary) => summary.user === user);
  const present = liveNodes(fleet).flatMap((node) => {
    const summary = summaryOn([node]);
    return summary ? [{ node, summary }] : [];
  });
  const jobs = jobsByUser(fleet).get(user) ?? [];
  if (present.length === 0 && jobs.length === 0) return null;
  return {
    ...rowOf(summaryOn(present.map(({ node }) => node)) ?? emptySummary(user), jobs),
    nodes: present.map(({ node, summary }) => ({ ...summary, host: node.host.name })),
  };
}
