import type { Holdings, NodeSummary } from '../../shared/node';
import type { ProcessView } from '../../shared/process';
import type { NodeReport } from '../../shared/scheduler';
import { emptyCounts, type Judgement } from '../../shared/verdict';
import type { NodeSnapshot, Process } from '../node/model/snapshot';
import { ownerOf } from '../rules/owners';
import type { FleetNode } from './fleet';
import type { NodeVerdicts } from './watch/node-verdicts';

/** For processes of one node, so that a GPU that they share counts once. */
export function holdingsOf(processes: Iterable<Process>): Holdings {
  const holdings = { cpuPercent: 0, cpuSeconds: 0, rssBytes: 0, gpus: 0 };
  const gpus = new Set<string>();
  for (const process of processes) {
    holdings.cpuPercent += process.cpuPercent ?? 0;
    holdings.cpuSeconds += process.cpuSeconds;
    holdings.rssBytes += process.rssBytes;
    for (const { uuid } of process.gpus) gpus.add(uuid);
  }
  holdings.gpus = gpus.size;
  return holdings;
}

export function nodeSummary(
  node: FleetNode,
  verdicts: NodeVerdicts | null,
  report: NodeReport | null,
): NodeSummary {
  const { host, snapshot } = node;
  return {
    name: host.name,
    aliases: [...node.aliases],
    groups: host.groups,
    rack: report?.rack ?? null,
    partitions: report?.partitions ?? [],
    state: node.state,
    error: node.failure?.message ?? null,
    partlyVisible: snapshot?.facts.partlyVisible ?? null,
    privilege: snapshot?.privilege ?? null,
    suggestedLoginNode: verdicts?.suggestedLoginNode ?? false,
    sampledAt: snapshot?.sampledAt ?? null,
    usage: snapshot?.usage ?? null,
    counts: verdicts?.counts ?? emptyCounts(),
    undecided: verdicts?.undecided ?? 0,
    rogueHoldings: holdingsOf(node.rogues),
  };
}

export function processView(
  node: FleetNode,
  snapshot: NodeSnapshot,
  process: Process,
  judgement: Judgement,
): ProcessView {
  const { uid, name } = process;
  return {
    id: node.idOf(process),
    host: node.host.name,
    pid: process.pid,
    ppid: process.ppid,
    uid,
    user: uid === null ? '?' : ownerOf(snapshot, uid).name,
    name,
    // As ps shows a process that has no arguments to read.
    args: process.args || `[${name}]`,
    state: process.state,
    nice: process.nice,
    threads: process.threads,
    ageSeconds: Math.max(0, Math.round(snapshot.uptimeSeconds - process.startSeconds)),
    container: process.container?.id ?? null,
    cpuPercent: process.cpuPercent,
    cpuSeconds: process.cpuSeconds,
    rssBytes: process.rssBytes,
    virtualBytes: process.virtualBytes,
    swapBytes: process.swapBytes,
    gpus: process.gpus,
    ...judgement,
  };
}
