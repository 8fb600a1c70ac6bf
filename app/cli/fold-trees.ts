import { MAX_PAGE } from '../../shared/contract/page';
import type { ProcessView } from '../../shared/process';
import type { Cluster } from './with-cluster';

/** One row for each rogue tree, as in the inbox: its root, with the command that holds most and the figures of all. */
export async function foldTrees(
  { call }: Cluster,
  processes: readonly ProcessView[],
): Promise<ProcessView[]> {
  const { rows: trees } = await call('rogues.trees', { snoozed: 'include', limit: MAX_PAGE });
  const folded = new Set(trees.flatMap(({ ids }) => ids));
  return [
    ...trees.map(({ root, lead, processCount, holdings: { cpuPercent, rssBytes } }) => ({
      ...root,
      cpuPercent,
      rssBytes,
      args: processCount > 1 ? `×${processCount} ${lead.args}` : lead.args,
    })),
    ...processes.filter(({ id }) => !folded.has(id)),
  ];
}
