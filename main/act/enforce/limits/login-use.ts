import type { Caps } from '../../../../shared/contract/limits';
import { groupBy } from '../../../../shared/group-by';
import { listsNode } from '../../../config/inventory/host-match';
import { shardQuery } from '../../../fleet/shard-query';
import { allowanceOf, countedMemoryOf, countedOf } from '../../../rules/login-allowance';
import { ownersIn } from '../../../rules/owners';

/** What counts of one user's use of one login node. */
export interface LoginUse {
  host: string;
  user: string;
  at: number;
  cpuPercent: number | null;
  memoryBytes: number;
  allowance: Caps;
}

export const loginUseQuery = shardQuery('loginUse', ({ nodes, policy }, _: null) =>
  [...nodes.values()].flatMap(({ state, snapshot, names, host, judgements }): LoginUse[] => {
    if (state !== 'live' || !snapshot || !listsNode(policy.loginNodes.hosts, names)) return [];
    const processes = [...snapshot.processes.values()].filter((process) => {
      const { verdict, reason } = judgements.get(process) ?? {};
      return verdict === 'rogue' || verdict === 'unknown' || reason === 'login-node';
    });
    return [...groupBy(processes, ownersIn(snapshot))].flatMap(([owner, own]) => {
      if (!owner) return [];
      const counted = countedOf(policy, own);
      const isMeasured = own.some(({ cpuPercent }) => cpuPercent !== null);
      return {
        host: host.name,
        user: owner.name,
        at: snapshot.sampledAt,
        cpuPercent: isMeasured
          ? Math.round(counted.reduce((sum, each) => sum + (each.cpuPercent ?? 0), 0))
          : null,
        memoryBytes: counted.reduce((sum, each) => sum + countedMemoryOf(snapshot, each), 0),
        allowance: allowanceOf(policy, snapshot, (hosts) => listsNode(hosts, names), owner, own),
      };
    });
  }),
);
