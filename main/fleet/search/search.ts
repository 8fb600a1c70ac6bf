import type { Output, Parsed } from '../../../shared/contract';
import type { ProcessFigure } from '../../../shared/figures';
import type { ProcessView } from '../../../shared/process';
import { ProcessColumns } from '../../node/model/process-columns';
import { type ColumnTest, RowSelection } from '../../node/model/row-selection';
import type { Process } from '../../node/model/snapshot';
import type { JudgedNode } from '../judged-node';
import { unmaskedView } from '../node-views';
import { shardQuery } from '../shard-query';
import { compareKeys, sortKeyOf, type SortKey } from './process-order';
import { compileQuery, MATCHES_NOTHING } from './query';

type Request = Parsed<'processes.search'>;
type Counts = Pick<Output<'processes.search'>, 'total' | 'searched' | 'hostCount'>;

interface Ranked {
  key: SortKey;
  /** The node's place in the inventory. */
  order: number;
  pid: number;
}

/** What one shard has found: the counts, and the matches that could be on or before the page. */
export interface Findings extends Counts {
  best: (Ranked & { view: ProcessView })[];
}

function byRank({ descending }: Request): (a: Ranked, b: Ranked) => number {
  const direction = descending ? -1 : 1;
  return (a, b) => direction * compareKeys(a.key, b.key) || a.order - b.order || a.pid - b.pid;
}

const SORTED_FIGURES: Partial<Record<Request['sort'], ProcessFigure>> = {
  cpu: 'cpuPercent',
  memory: 'rssBytes',
  time: 'cpuSeconds',
};

/** Where the order is a figure's, from the largest down: those that could still come before `key`. */
function boundsToBeat({ sort, descending }: Request, key: SortKey): ColumnTest | null {
  const figure = SORTED_FIGURES[sort];
  if (!figure || !descending || typeof key !== 'number' || key < 0) return null;
  return { figure, low: key || Number.MIN_VALUE, high: Infinity };
}

/** It never sorts the matches that come after the page. Throws an `InputError` for a query that cannot be read. */
export function searchNodes(nodes: Iterable<JudgedNode & { order: number }>, request: Request): Findings {
  const query = compileQuery(request.query);
  const direction = request.descending ? -1 : 1;
  const needed = request.offset + request.limit;
  const best: (Ranked & { node: JudgedNode; process: Process })[] = [];
  const keepBest = (): void => {
    best.sort(byRank(request));
    best.length = Math.min(best.length, needed);
  };
  const counts = { total: 0, searched: 0, hostCount: 0 };
  let last: Ranked | undefined;
  for (const node of nodes) {
    const { snapshot, order } = node;
    if (snapshot === null) continue;
    counts.searched += snapshot.processes.size;
    const matches = query(node);
    if (matches === MATCHES_NOTHING) continue;
    const before = counts.total;
    let keyOf: ((process: Process) => SortKey) | undefined;
    const rank = (process: Process, keep: () => Process): void => {
      const key = (keyOf ??= sortKeyOf(request.sort, node, snapshot, order))(process);
      // `last` is from an earlier node, so it wins a tie.
      if (!last || direction * compareKeys(key, last.key) < 0)
        best.push({ node, process: keep(), key, order, pid: process.pid });
    };
    if (snapshot.columns instanceof ProcessColumns && matches.sift) {
      const selection = new RowSelection(snapshot.columns);
      matches.sift(selection);
      counts.total += selection.count;
      const bounds = last && boundsToBeat(request, last.key);
      if (bounds) selection.keep(bounds);
      selection.scan(rank);
    } else {
      const found = [...snapshot.processes.values()].filter(matches);
      counts.total += found.length;
      for (const process of found) rank(process, () => process);
    }
    if (best.length > 2 * needed) {
      keepBest();
      last = best.at(-1);
    }
    if (counts.total > before) counts.hostCount++;
  }
  keepBest();
  return {
    ...counts,
    best: best.map(({ node, process, ...rank }) => ({ ...rank, view: unmaskedView(node, process) })),
  };
}

export const searchQuery = shardQuery('search', ({ nodes }, request: Request) =>
  searchNodes(nodes.values(), request),
);

export function pageOf(findings: readonly Findings[], request: Request): Output<'processes.search'> {
  const { offset, limit } = request;
  const sum = (count: keyof Counts): number => findings.reduce((total, part) => total + part[count], 0);
  const best = findings.flatMap((part) => part.best).sort(byRank(request));
  const rows = best.slice(offset, offset + limit).map(({ view }) => view);
  return { total: sum('total'), searched: sum('searched'), hostCount: sum('hostCount'), offset, rows };
}
