import type { Input } from '../../shared/contract';
import type { NodeProcesses } from '../../shared/contract/processes';
import { groupBy } from '../../shared/group-by';
import { qualified } from '../../shared/in-cluster';
import type { NodeSummary } from '../../shared/node';
import type { Cluster } from './with-cluster';

const NODES_A_CALL = 100;

export interface ListedNode extends NodeProcesses {
  summary: NodeSummary;
}

/** Some nodes at a time, so that a large fleet is never held whole. */
export async function* listProcesses(
  { call }: Pick<Cluster, 'call'>,
  nodes: readonly NodeSummary[],
  choice: Pick<Input<'processes.list'>, 'all' | 'query'>,
): AsyncGenerator<ListedNode> {
  for (const [cluster, own] of groupBy(nodes, (node) => node.cluster)) {
    for (let start = 0; start < own.length; start += NODES_A_CALL) {
      const batch = own.slice(start, start + NODES_A_CALL);
      const listed = await call('processes.list', {
        cluster,
        hosts: batch.map(({ name }) => name),
        ...choice,
      });
      for (const [index, summary] of batch.entries()) {
        const { host = summary.name, processes = [], containers = [] } = listed[index] ?? {};
        const tagged =
          cluster === undefined
            ? processes
            : processes.map((view) => ({ cluster, ...view, id: qualified(cluster, view.id) }));
        yield { summary, host, processes: tagged, containers };
      }
    }
  }
}
