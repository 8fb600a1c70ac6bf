import type { MapNode } from '../../../shared/contract/dashboard';
import { groupBy } from '../../../shared/group-by';

export type Grouping = 'rack' | 'partition' | 'group';

export interface MapGroup {
  name: string;
  nodes: MapNode[];
}

export interface MapLayout {
  /** Pixels: a cell's side, and the space between cells and between groups. */
  cell: number;
  gap: number;
  groupGap: number;
  /** For each group. */
  columns: number[];
}

const NAMES_OF: Record<Grouping, (node: MapNode) => string[]> = {
  rack: ({ rack }) => (rack === null ? [] : [rack]),
  partition: ({ partitions }) => partitions,
  group: ({ groups }) => groups,
};

/** From 112 pixels down to 7. */
const CELL_SIZES = Array.from({ length: 106 }, (_, index) => 112 - index);
/** The room that a group's name takes; the style sheet agrees. */
const LABEL = { width: 52, height: 18 };

const { compare: compareText } = new Intl.Collator('en', { numeric: true });

/** The first grouping that the cluster has anything for. */
export function defaultGrouping(nodes: readonly MapNode[]): Grouping {
  return (
    (['rack', 'partition'] as const).find((grouping) =>
      nodes.some((node) => NAMES_OF[grouping](node).length > 0),
    ) ?? 'group'
  );
}

/** A node appears in each of its partitions or groups. Those with none come last. */
export function groupNodes(nodes: readonly MapNode[], grouping: Grouping): MapGroup[] {
  const named = groupBy(
    nodes.flatMap((node) => NAMES_OF[grouping](node).map((name) => ({ name, node }))),
    ({ name }) => name,
  );
  const groups = Array.from(named, ([name, members]) => ({
    name,
    nodes: members.map(({ node }) => node),
  })).sort((a, b) => compareText(a.name, b.name));
  const rest = nodes.filter((node) => NAMES_OF[grouping](node).length === 0);
  return rest.length === 0
    ? groups
    : [...groups, { name: groups.length === 0 ? 'All nodes' : `No ${grouping}`, nodes: rest }];
}

function layOut(sizes: readonly number[], cell: number, width: number): MapLayout & { height: number } {
  const gap = cell >= 60 ? 6 : cell >= 18 ? 3 : cell >= 10 ? 2 : 1;
  const groupGap = cell >= 18 ? 14 : 8;
  const pitch = cell + gap;
  const across = Math.max(1, Math.floor((width + gap) / pitch));
  // Racks are blocks of one shape. Beside anything much larger, every group is a band of the whole width.
  const largest = Math.max(...sizes);
  const columns = sizes.map((size) =>
    Math.min(across, size, largest > 100 ? Infinity : largest > 40 ? 10 : 5),
  );
  let [x, top, bottom] = [0, 0, 0];
  for (const [index, count] of columns.entries()) {
    const groupWidth = Math.max(LABEL.width, count * pitch - gap);
    if (x > 0 && x + groupWidth > width) [x, top] = [0, bottom + groupGap / 2];
    x += groupWidth + groupGap;
    bottom = Math.max(bottom, top + LABEL.height + Math.ceil((sizes[index] ?? 0) / count) * pitch - gap);
  }
  return { cell, gap, groupGap, columns, height: bottom };
}

/** The largest cells at which every group fits; where none does, the smallest, and the map scrolls. */
export function fitMap(sizes: readonly number[], width: number, height: number): MapLayout {
  const cell =
    CELL_SIZES.find((size) => layOut(sizes, size, width).height <= height) ?? Math.min(...CELL_SIZES);
  return layOut(sizes, cell, width);
}
