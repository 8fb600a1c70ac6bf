import type { Input, Output } from '../../../shared/contract';
import type { Process } from '../../node/model/snapshot';
import type { FleetNode } from '../fleet';
import { compareKeys, sortKeyOf, type SortKey } from './process-order';
import { compileQuery } from './query';

export interface Found {
  node: FleetNode;
  process: Process;
}

/** Every match, in the nodes' order. Throws an `InputError` for a query that cannot be read. */
export function findProcesses(nodes: Iterable<FleetNode>, text: string): Found[] {
  const query = compileQuery(text);
  return [...nodes].flatMap((node) =>
    [...(node.snapshot?.processes.values() ?? [])].filter(query(node)).map((process) => ({ node, process })),
  );
}

interface Candidate extends Found {
  key: SortKey;
  nodeIndex: number;
}

/** One page of the matches. It keeps only those that could be on or before the page, and never sorts the rest. */
export function searchFleet(
  nodes: Iterable<FleetNode>,
  { query: text, sort, descending, offset, limit }: Required<Input<'processes.search'>>,
): Output<'processes.search'> {
  const query = compileQuery(text);
  const direction = descending ? -1 : 1;
  const needed = offset + limit;
  const best: Candidate[] = [];
  const keepBest = (): void => {
    best.sort(
      (a, b) =>
        direction * compareKeys(a.key, b.key) || a.nodeIndex - b.nodeIndex || a.process.pid - b.process.pid,
    );
    best.length = Math.min(best.length, needed);
  };

  const counts = { total: 0, searched: 0, hostCount: 0 };
  let last: Candidate | undefined;
  for (const [nodeIndex, node] of [...nodes].entries()) {
    const { snapshot } = node;
    if (snapshot === null) continue;
    const matches = query(node);
    const keyOf = sortKeyOf(sort, node, snapshot, nodeIndex);
    const before = counts.total;
    for (const process of snapshot.processes.values()) {
      if (!matches(process)) continue;
      counts.total++;
      const key = keyOf(process);
      // `last` is from an earlier node, so it wins a tie.
      if (!last || direction * compareKeys(key, last.key) < 0) best.push({ node, process, key, nodeIndex });
    }
    if (best.length > 2 * needed) {
      keepBest();
      last = best.at(-1);
    }
    counts.searched += snapshot.processes.size;
    if (counts.total > before) counts.hostCount++;
  }
  keepBest();
  return { ...counts, offset, rows: best.slice(offset).map(({ node, process }) => node.view(process)) };
}
