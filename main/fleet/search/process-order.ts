import type { ProcessSort } from '../../../shared/contract/processes';
import { VERDICTS } from '../../../shared/verdict';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import { ownersIn } from '../../rules/owners';
import type { JudgedNode } from '../judged-node';

export type SortKey = number | string;

export function compareKeys(a: SortKey, b: SortKey): number {
  return a === b ? 0 : a < b ? -1 : 1;
}

/** A figure that was not measured sorts below 0. Hosts go by `nodeIndex`, their place in the inventory. */
export function sortKeyOf(
  sort: ProcessSort,
  node: JudgedNode,
  snapshot: NodeSnapshot,
  nodeIndex: number,
): (process: Process) => SortKey {
  const ownerOf = ownersIn(snapshot);
  const keys: Record<ProcessSort, (process: Process) => SortKey> = {
    pid: ({ pid }) => pid,
    user: (process) => ownerOf(process)?.name ?? '',
    cpu: ({ cpuPercent }) => cpuPercent ?? -1,
    memory: ({ rssBytes }) => rssBytes,
    time: ({ cpuSeconds }) => cpuSeconds,
    age: ({ startSeconds }) => snapshot.uptimeSeconds - startSeconds,
    verdict: (process) => VERDICTS.indexOf(node.judgements.get(process)?.verdict ?? 'unknown'),
    command: ({ args, name }) => args || name,
    host: () => nodeIndex,
  };
  return keys[sort];
}
