import type { ProcessDetail } from '../../../shared/contract/processes';
import { processOn } from '../../fleet/judged-node';
import { unmaskedView } from '../../fleet/node-views';
import { type LocalNode, nodeQuery } from '../../fleet/shard-query';
import { ancestorsOf } from '../../node/model/ancestry';
import type { Process } from '../../node/model/snapshot';
import { subtreeOf } from './process-rows';

const MAX_ANCESTORS = 100;

export function processDetailOf(node: LocalNode, process: Process): ProcessDetail | null {
  const { snapshot } = node;
  const subtree = snapshot && subtreeOf(node, snapshot, process);
  if (!snapshot || !subtree) return null;
  return {
    process: unmaskedView(node, process),
    executable: process.executable,
    cgroup: process.cgroup,
    container: (process.container && snapshot.containers.get(process.container.id)) ?? null,
    origin: node.originOf(process),
    groups: [...new Set(process.gids)].map((gid) => snapshot.groupNames.get(gid) ?? String(gid)),
    majorFaults: process.majorFaults,
    ancestors: ancestorsOf(snapshot.processes, process)
      .slice(0, MAX_ANCESTORS)
      .map((ancestor) => unmaskedView(node, ancestor)),
    subtree,
    stale: node.state !== 'live',
  };
}

export const processDetailQuery = nodeQuery('processDetail', (node, id: string) => {
  const process = processOn(node, id);
  return process && processDetailOf(node, process);
});
