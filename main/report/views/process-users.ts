import type { UserSummary } from '../../../shared/contract/processes';
import { emptyCounts } from '../../../shared/verdict';
import type { FleetNode } from '../../fleet/fleet';
import { holdingsOf } from '../../fleet/node-views';
import { compareKeys } from '../../fleet/search/process-order';
import { compareHoldings, sumHoldings } from '../../fleet/trees/holdings';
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

/** Users with rogues come first, then those who hold most. Accounts that run only the system are left out. */
export function userSummariesOf(nodes: Iterable<FleetNode>): UserSummary[] {
  const summaries = new Map<string, UserSummary>();
  for (const { snapshot, judgements } of nodes) {
    if (snapshot === null) continue;
    const ownerOf = ownersIn(snapshot);
    const here = new Map<string, { summary: UserSummary; all: Process[]; rogues: Process[] }>();
    judgements.forEach(({ verdict }, process) => {
      const user = process.kernelThread ? undefined : ownerOf(process)?.name;
      if (user === undefined) return;
      let own = here.get(user);
      if (!own)
        here.set(user, (own = { summary: summaries.get(user) ?? emptySummary(user), all: [], rogues: [] }));
      own.summary.counts[verdict]++;
      if (isJava(process)) own.summary.javaCounts[verdict]++;
      own.all.push(process);
      if (verdict === 'rogue') own.rogues.push(process);
    });
    for (const [user, { summary, all, rogues }] of here) {
      summary.hostCount++;
      summary.holdings = sumHoldings([summary.holdings, holdingsOf(all)]);
      summary.rogueHoldings = sumHoldings([summary.rogueHoldings, holdingsOf(rogues)]);
      summaries.set(user, summary);
    }
  }
  return [...summaries.values()]
    .filter(({ counts }) => Object.values({ ...counts, system: 0 }).some((count) => count > 0))
    .sort(
      (a, b) =>
        Math.sign(b.counts.rogue) - Math.sign(a.counts.rogue) ||
        compareHoldings(a.rogueHoldings, b.rogueHoldings) ||
        compareHoldings(a.holdings, b.holdings) ||
        compareKeys(a.user, b.user),
    );
}
