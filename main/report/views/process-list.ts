import type { NodeProcesses } from '../../../shared/contract/processes';
import { unmaskedView } from '../../fleet/node-views';
import { compileQuery } from '../../fleet/search/query';
import { shardQuery } from '../../fleet/shard-query';

interface Request {
  hosts: string[];
  query?: string;
  all: boolean;
}

export const processListQuery = shardQuery(
  'processList',
  ({ nodes }, { hosts, query: text, all }: Request) => {
    const query = text === undefined ? null : compileQuery(text);
    return hosts.flatMap((host): NodeProcesses[] => {
      const node = nodes.get(host);
      if (!node) return [];
      const matches = query?.(node);
      const processes = [...node.judgements]
        .filter(
          ([process, { verdict }]) =>
            matches?.(process) ?? (all || verdict === 'rogue' || verdict === 'unknown'),
        )
        .map(([process]) => unmaskedView(node, process))
        .sort((a, b) => a.pid - b.pid);
      return [{ host, processes, containers: [...(node.snapshot?.containers.values() ?? [])] }];
    });
  },
);
