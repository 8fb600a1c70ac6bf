import type { RogueLife } from '../../../shared/contract/history';
import { type JudgedNode, processOn } from '../../fleet/judged-node';
import { originOf } from '../../rules/process-origin';
import type { ProcessTree } from '../../fleet/trees/rogue-trees';
import type { NodeSnapshot } from '../../node/model/snapshot';

const ARGS_KEPT = 1000;

function lifeOf(
  node: JudgedNode,
  snapshot: NodeSnapshot,
  tree: ProcessTree,
  now: number,
  before?: RogueLife,
): RogueLife {
  const { root, lead, members, user, command, holdings } = tree;
  return {
    id: node.idOf(root),
    host: node.host.name,
    user,
    command,
    args: node.mask(lead.args ?? lead.name).slice(0, ARGS_KEPT),
    explanation: node.judgements.get(root)?.explanation ?? '',
    origin: before?.origin ?? originOf(lead, snapshot)?.label ?? null,
    startedAt: before?.startedAt ?? Math.round(now - (snapshot.uptimeSeconds - root.startSeconds) * 1000),
    firstSeenAt: before?.firstSeenAt ?? now,
    lastSeenAt: now,
    ended: false,
    peakProcesses: Math.max(before?.peakProcesses ?? 0, members.length),
    peakBytes: Math.max(before?.peakBytes ?? 0, holdings.rssBytes),
    peakGpus: Math.max(before?.peakGpus ?? 0, holdings.gpus),
    cpuSeconds: Math.max(before?.cpuSeconds ?? 0, holdings.cpuSeconds),
  };
}

/** It is there, but cannot be judged. */
function isInDoubt(node: JudgedNode, id: string): boolean {
  const process = processOn(node, id);
  return process !== null && node.judgements.get(process)?.verdict === 'unknown';
}

/** Follows the rogue trees of one node from frame to frame, and across dropped links. */
export class RogueLives {
  private readonly open = new Map<string, RogueLife>();

  /** Gives the lives that this frame changes. */
  follow(node: JudgedNode, snapshot: NodeSnapshot, trees: ProcessTree[], now: number): RogueLife[] {
    if (trees.length + this.open.size === 0) return [];
    const seen = trees.map((tree) => lifeOf(node, snapshot, tree, now, this.open.get(node.idOf(tree.root))));
    for (const life of seen) this.open.set(life.id, life);
    const current = new Set(seen);
    const ended = [...this.open.values()].filter((life) => !current.has(life) && !isInDoubt(node, life.id));
    for (const { id } of ended) this.open.delete(id);
    return [...seen, ...ended.map((life) => ({ ...life, ended: true }))];
  }
}
