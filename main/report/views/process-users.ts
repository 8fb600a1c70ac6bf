import type { UserSummary } from '../../../shared/contract/processes';
import { emptyCounts, VERDICTS } from '../../../shared/verdict';
import { mapInTurns } from '../../base/waiting';
import type { JudgedNode } from '../../fleet/judged-node';
import { compareKeys } from '../../fleet/search/process-order';
import { shardQuery } from '../../fleet/shard-query';
import { compareHoldings, holdingsOf, sumHoldings } from '../../fleet/trees/holdings';
import { rogueHoldingsOn } from '../../fleet/trees/rogue-holdings';
import type { Process } from '../../node/model/snapshot';
import { ownersIn } from '../../rules/owners';
import { isJava } from '../../rules/programs';

export function emptySummary(user: string): UserSummary {
  const none = sumHoldings([]);
  return {
    user,
    hostCount: 0,
    counts: emptyCounts(),
    javaCounts: emptyCounts(),
    holdings: none,
    rogueHoldings: none,
  };
}

function addTo(summaries: Map<string, UserSummary>, part: UserSummary): void {
  const sum = summaries.get(part.user) ?? emptySummary(part.user);
  summaries.set(part.user, sum);
  sum.hostCount += part.hostCount;
  for (const verdict of VERDICTS) {
    sum.counts[verdict] += part.counts[verdict];
    sum.javaCounts[verdict] += part.javaCounts[verdict];
  }
  sum.holdings = sumHoldings([sum.holdings, part.holdings]);
  sum.rogueHoldings = sumHoldings([sum.rogueHoldings, part.rogueHoldings]);
}

function sumByUser(parts: Iterable<UserSummary>): UserSummary[] {
  const summaries = new Map<string, UserSummary>();
  for (const part of parts) addTo(summaries, part);
  return [...summaries.values()];
}

export function usersOn(node: JudgedNode): UserSummary[] {
  const { snapshot, judgements } = node;
  if (snapshot === null) return [];
  const ownerOf = ownersIn(snapshot);
  const here = new Map<string, { summary: UserSummary; all: Process[]; rogues: Process[] }>();
  judgements.forEach(({ verdict }, process) => {
    const user = process.kernelThread ? undefined : ownerOf(process)?.name;
    if (user === undefined) return;
    let own = here.get(user);
    if (!own) here.set(user, (own = { summary: emptySummary(user), all: [], rogues: [] }));
    own.summary.counts[verdict]++;
    if (isJava(process)) own.summary.javaCounts[verdict]++;
    own.all.push(process);
    if (verdict === 'rogue') own.rogues.push(process);
  });
  const rogueHoldingsOf = rogueHoldingsOn(node);
  return [...here.values()].map(({ summary, all, rogues }) => ({
    ...summary,
    hostCount: 1,
    holdings: holdingsOf(all),
    rogueHoldings: rogueHoldingsOf(rogues),
  }));
}

/** Users with rogues come first, then those who hold most. Accounts that run only the system are left out. */
export function rankUsers(parts: Iterable<UserSummary>): UserSummary[] {
  return sumByUser(parts)
    .filter(({ counts }) => Object.values({ ...counts, system: 0 }).some((count) => count > 0))
    .sort(
      (a, b) =>
        Math.sign(b.counts.rogue) - Math.sign(a.counts.rogue) ||
        compareHoldings(a.rogueHoldings, b.rogueHoldings) ||
        compareHoldings(a.holdings, b.holdings) ||
        compareKeys(a.user, b.user),
    );
}

export const usersQuery = shardQuery(
  'users',
  async ({ nodes }, { host, liveOnly }: { host?: string; liveOnly?: true }) => {
    const chosen = [...nodes.values()].filter(
      (node) => (host ?? node.host.name) === node.host.name && (!liveOnly || node.state === 'live'),
    );
    return sumByUser((await mapInTurns(chosen, usersOn)).flat());
  },
);

export const userOnNodesQuery = shardQuery('userOnNodes', async ({ nodes }, wanted: string) => {
  const live = [...nodes.values()].filter(({ state }) => state === 'live');
  const found = await mapInTurns(live, (node) =>
    rankUsers(usersOn(node).filter(({ user }) => user === wanted)).map((summary) => ({
      order: node.order,
      summary: { ...summary, host: node.host.name },
    })),
  );
  return found.flat();
});
