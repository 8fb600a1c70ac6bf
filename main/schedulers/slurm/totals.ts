import type { Job } from '../../../shared/scheduler';
import type { AnsweredNode } from '../adapter';
import { figure } from '../resources';

/** Nodes that jobs span together. squeue does not say how a job's CPUs are spread, so only such a group can be added up. */
interface Group {
  nodes: AnsweredNode[];
  allocated: number;
  listed: number;
}

/** The least that each node had allocated on either side of the job list, so that no start or end counts. */
function steadyCpus(before: string, nodes: readonly AnsweredNode[]): Map<AnsweredNode, number> {
  const earlier = new Map(
    before.split('\n').map((line) => {
      const [name, count] = line.split(' ');
      return [name, figure(count) ?? Infinity];
    }),
  );
  return new Map(
    nodes.map((node) => [node, Math.min(earlier.get(node.name) ?? 0, node.allocated.cores ?? 0)]),
  );
}

function join(groups: Map<string, Group>, first: Group, second: Group): Group {
  if (first === second) return first;
  const [large, small] = first.nodes.length < second.nodes.length ? [second, first] : [first, second];
  for (const node of small.nodes) {
    large.nodes.push(node);
    groups.set(node.name, large);
  }
  large.allocated += small.allocated;
  large.listed += small.listed;
  return large;
}

/**
 * Compares the nodes' allocated CPUs with the listed jobs', to catch whatever filters the list, such as a site's wrapper
 * around squeue. It marks the nodes that have more. If one has no listed job at all, it gives why the answer is partial.
 */
export function checkTotals(
  jobs: readonly Job[],
  nodes: readonly AnsweredNode[],
  { before, threads, now }: { before: string; threads: ReadonlyMap<string, number>; now: number },
): string | null {
  const groups = new Map<string, Group>();
  for (const [node, allocated] of steadyCpus(before, nodes))
    groups.set(node.name, { nodes: [node], allocated, listed: 0 });

  for (const { phase, state, endedAt, nodes: names, allocated } of jobs) {
    if (phase !== 'live' && state !== 'COMPLETING' && (endedAt ?? 0) < now) continue;
    let group: Group | undefined;
    let widest = 1;
    for (const name of names) {
      const next = groups.get(name);
      if (next) group = group ? join(groups, group, next) : next;
      widest = Math.max(widest, threads.get(name) ?? 1);
    }
    // A node counts every thread of a core, and a job only those that it asked to use.
    if (group) group.listed += (allocated.cores || Infinity) * widest;
  }

  let partial: string | null = null;
  for (const group of new Set(groups.values())) {
    if (group.allocated <= group.listed) continue;
    for (const node of group.nodes) {
      if (group.listed === 0) partial ??= `${node.name} has allocated CPUs, but squeue lists no job there`;
      const where = group.nodes.length > 1 ? `${node.name} and the nodes that share its jobs` : node.name;
      node.unlistedWork = `Slurm has allocated more CPUs on ${where} than the jobs that squeue lists there hold`;
    }
  }
  return partial;
}
