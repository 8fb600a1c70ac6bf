import type { Allowance } from '../../../shared/contract/policy';
import { foldHostList } from '../../../shared/hosts/hostlist';
import { mapInTurns } from '../../base/waiting';
import { listsNode } from '../../config/inventory/host-match';
import { type PlainPolicy, plainPolicyOf, policyFromPlain } from '../../config/policy/plain-policy';
import type { Policy } from '../../config/policy/policy';
import type { Fleet } from '../../fleet/fleet';
import type { JudgedNode } from '../../fleet/judged-node';
import { shardQuery } from '../../fleet/shard-query';
import type { Process } from '../../node/model/snapshot';
import { exemptCommandOf } from '../../rules/exempt-commands';
import { exemptionBy } from '../../rules/exempt-queries';
import { isListed, ownersIn } from '../../rules/owners';

/** For each policy, how many of the node's processes its one entry covers. */
function countsOn(
  { snapshot, judgements, names }: JudgedNode,
  policies: readonly Policy[],
  now: number,
): number[] {
  if (!snapshot) return [];
  const ownerOf = ownersIn(snapshot);
  const ofUsers = [...judgements].flatMap(([process, { verdict }]) =>
    verdict === 'system' ? [] : [process],
  );
  return policies.map((policy) => {
    const { exempt, reservations, loginNodes } = policy;
    if (listsNode(loginNodes.hosts, names)) return ofUsers.length;
    const [where] = exempt.where;
    if (where) {
      const explanation = exemptionBy(where);
      return ofUsers.filter(
        (process) => judgements.get(process)?.explanation.split('; it uses GPU')[0] === explanation,
      ).length;
    }
    const booked = reservations.filter(
      ({ hosts, from, until }) =>
        (!hosts || listsNode(hosts, names)) && (from ?? now) <= now && now <= (until ?? now),
    );
    const users = new Set([...exempt.users, ...booked.map(({ user }) => user)]);
    const isInGroup = (gid: number): boolean =>
      exempt.groups.has(String(gid)) || exempt.groups.has(snapshot.groupNames.get(gid) ?? '');
    const isCovered = (process: Process): boolean => {
      const owner = users.size > 0 && ownerOf(process);
      if (owner) return isListed(owner, users);
      return exempt.groups.size > 0
        ? process.gids.some(isInGroup)
        : exemptCommandOf(policy, process) !== null;
    };
    return users.size + exempt.groups.size + exempt.commands.length === 0
      ? 0
      : ofUsers.filter(isCovered).length;
  });
}

export const allowanceMatchesQuery = shardQuery(
  'allowanceMatches',
  async ({ nodes, clock }, plain: PlainPolicy[]) => {
    const policies = plain.map(policyFromPlain);
    const live = [...nodes.values()].filter(({ state }) => state === 'live');
    const counted = await mapInTurns(live, (node) => ({
      host: node.host.name,
      counts: countsOn(node, policies, clock.now()),
    }));
    return policies.map((_, index) => {
      const matching = counted.filter(({ counts }) => counts[index]);
      return {
        processCount: matching.reduce((sum, { counts }) => sum + (counts[index] ?? 0), 0),
        hosts: matching.map(({ host }) => host),
      };
    });
  },
);

/** Each policy has one entry. */
export async function matchesOf(fleet: Fleet, policies: readonly Policy[]): Promise<Allowance['matches'][]> {
  const byShard = await fleet.ask(allowanceMatchesQuery, policies.map(plainPolicyOf));
  return policies.map((_, index) => {
    const parts = byShard.flatMap((all) => all[index] ?? []);
    return {
      processCount: parts.reduce((sum, { processCount }) => sum + processCount, 0),
      hosts: foldHostList(parts.flatMap(({ hosts }) => hosts)),
    };
  });
}
