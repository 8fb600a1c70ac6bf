import type { Parsed } from '../../../shared/contract';
import type { ProcessRows, SubtreeTotals } from '../../../shared/contract/processes';
import { parseProcessId } from '../../../shared/process';
import type { JudgedNode } from '../../fleet/judged-node';
import { unmaskedView } from '../../fleet/node-views';
import { compareKeys, sortKeyOf, type SortKey } from '../../fleet/search/process-order';
import { compileQuery, type Query } from '../../fleet/search/query';
import { nodeQuery } from '../../fleet/shard-query';
import { forestOf } from '../../fleet/trees/process-forest';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';

type Request = Omit<Parsed<'processes.rows'>, 'query' | 'locate' | 'host'> & { locate?: string };

interface Row {
  process: Process;
  parent: Row | undefined;
  /** Those that match, or lead to a match. */
  children: Row[];
  subtree: SubtreeTotals;
  depth: number;
  matches: boolean;
  key: SortKey;
}

/** Every process with its subtree's totals, children first. */
function rowsOf(node: JudgedNode, snapshot: NodeSnapshot): Row[] {
  const rogues = new Set(node.rogues);
  const rows: Row[] = [];
  for (const branch of forestOf(snapshot.processes.values())) {
    const { process } = branch;
    const { cpuPercent, rssBytes } = process;
    const parent = branch.parent ? rows[branch.parent.index] : undefined;
    const subtree = { processCount: 1, rogueCount: rogues.has(process) ? 1 : 0, cpuPercent, rssBytes };
    const depth = parent ? parent.depth + 1 : 0;
    rows.push({ process, parent, children: [], subtree, depth, matches: false, key: 0 });
  }
  const childrenFirst = rows.reverse();
  for (const { parent, subtree } of childrenFirst) {
    if (!parent) continue;
    const sum = parent.subtree;
    sum.processCount += subtree.processCount;
    sum.rogueCount += subtree.rogueCount;
    sum.rssBytes += subtree.rssBytes;
    if (subtree.cpuPercent !== null) sum.cpuPercent = (sum.cpuPercent ?? 0) + subtree.cpuPercent;
  }
  return childrenFirst;
}

export function subtreeOf(
  node: JudgedNode,
  snapshot: NodeSnapshot,
  process: Process,
): SubtreeTotals | undefined {
  return rowsOf(node, snapshot).find((row) => row.process === process)?.subtree;
}

function inTreeOrder(
  childrenFirst: readonly Row[],
  compare: (a: Row, b: Row) => number,
  isCollapsed: (row: Row) => boolean,
): Row[] {
  const roots: Row[] = [];
  for (const row of childrenFirst) {
    if (row.matches || row.children.length > 0) (row.parent?.children ?? roots).push(row);
  }
  const listed: Row[] = [];
  const waiting = roots.sort(compare).reverse();
  for (let row = waiting.pop(); row; row = waiting.pop()) {
    listed.push(row);
    if (row.children.length > 0 && !isCollapsed(row))
      for (const child of row.children.sort(compare).reverse()) waiting.push(child);
  }
  return listed;
}

/** A window on a node's processes. Ties go by PID, so rows that do not change keep their order. */
export function processRowsOf(node: JudgedNode, query: Query, request: Request): ProcessRows | null {
  const { snapshot } = node;
  if (snapshot === null) return null;
  const { sort, offset, limit, locate } = request;
  const isTree = request.layout === 'tree';
  const matches = query(node);
  const keyOf = sortKeyOf(sort, node, snapshot, 0);

  const all = rowsOf(node, snapshot);
  for (const row of all) {
    const { process, subtree } = row;
    row.matches = (request.kernelThreads || !process.kernelThread) && matches(process);
    if (isTree && sort === 'cpu') row.key = subtree.cpuPercent ?? -1;
    else row.key = isTree && sort === 'memory' ? subtree.rssBytes : keyOf(process);
  }

  const direction = request.descending ? -1 : 1;
  const compare = (a: Row, b: Row): number =>
    direction * compareKeys(a.key, b.key) || a.process.pid - b.process.pid;
  const collapsed = new Set(request.collapsed);
  const isCollapsed = (row: Row): boolean =>
    collapsed.size > 0 && row.children.length > 0 && collapsed.has(node.idOf(row.process));
  const listed = isTree
    ? inTreeOrder(all, compare, isCollapsed)
    : all.filter((row) => row.matches).sort(compare);
  const wanted = parseProcessId(locate ?? '');
  const located = listed.findIndex(({ process }) =>
    locate === 'rogue'
      ? node.judgements.get(process)?.verdict === 'rogue'
      : process.pid === wanted?.pid && node.idOf(process) === locate,
  );

  return {
    total: listed.length,
    offset,
    located: located === -1 ? null : located,
    rows: listed.slice(offset, offset + limit).map((row) => ({
      ...unmaskedView(node, row.process),
      depth: isTree ? row.depth : 0,
      expandable: row.children.length > 0,
      collapsed: isCollapsed(row),
      matches: row.matches,
      subtree: row.subtree,
    })),
  };
}

export const processRowsQuery = nodeQuery(
  'processRows',
  (node, { query, ...request }: Request & { query: string }) => {
    node.attend();
    return processRowsOf(node, compileQuery(query), request);
  },
);
