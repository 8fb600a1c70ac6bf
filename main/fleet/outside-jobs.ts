import type { OutsideJob } from '../../shared/contract/rogues';
import { groupBy } from '../../shared/group-by';
import type { Holdings } from '../../shared/node';
import type { Process } from '../node/model/snapshot';
import type { Fleet } from './fleet';
import { compareKeys } from './search/process-order';
import { type LocalNode, shardQuery } from './shard-query';
import { compareHoldings, holdingsOf } from './trees/holdings';
import { commandOf } from './trees/process-command';
import { leadOf } from './trees/rogue-trees';
import { ownersIn } from '../rules/owners';

/** A login from which someone watches their job stays below these. */
const NOTABLE = { cpuPercent: 25, rssBytes: 100 * 2 ** 20 };

export function isNotable({ cpuPercent, rssBytes, gpus }: Holdings): boolean {
  return gpus > 0 || cpuPercent >= NOTABLE.cpuPercent || rssBytes >= NOTABLE.rssBytes;
}

/** Some processes of one owner, as a whole. */
export function workOf(node: LocalNode, members: readonly Process[]): OutsideJob {
  const lead = leadOf(members);
  const view = node.view(lead);
  const { host, user, job } = view;
  const holdings = holdingsOf(members);
  return {
    host,
    user,
    job,
    command: commandOf(lead, node.mask),
    lead: view,
    processCount: members.length,
    holdings,
  };
}

function outsideJobsOn(node: LocalNode): OutsideJob[] {
  const { state, snapshot, outsideJobs } = node;
  if (state !== 'live' || !snapshot || outsideJobs.length === 0) return [];
  const ownerOf = ownersIn(snapshot);
  return [...groupBy(outsideJobs, ownerOf).values()].flatMap((members) =>
    isNotable(holdingsOf(members)) ? workOf(node, members) : [],
  );
}

export const outsideJobsQuery = shardQuery('outsideJobs', ({ nodes }) =>
  [...nodes.values()].flatMap(outsideJobsOn),
);

export function largestOutsideFirst(a: OutsideJob, b: OutsideJob): number {
  return compareHoldings(a.holdings, b.holdings) || compareKeys(`${a.host} ${a.user}`, `${b.host} ${b.user}`);
}

/** What users run beside their jobs, where the jobs' limits do not reach. */
export async function outsideJobsIn(fleet: Fleet): Promise<OutsideJob[]> {
  return (await fleet.ask(outsideJobsQuery, undefined)).flat().sort(largestOutsideFirst);
}
