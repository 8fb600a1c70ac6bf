import type { ContainerView } from '../../../shared/container';
import type { JudgedNode } from '../../fleet/judged-node';
import type { LocalNode } from '../../fleet/shard-query';
import { holdingsOf } from '../../fleet/trees/holdings';
import type { ProcessTree } from '../../fleet/trees/rogue-trees';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import { coresOf } from '../views/dashboard-sums';
import { sample } from './fleet-samples';
import { BUSIEST_KEPT } from './store/samples';
import type { Sample } from './track';

const BUSY_PERCENT = 1;
const NOTABLE_BYTES = 256 * 2 ** 20;
const ARGS_KEPT = 160;

/** A node has dozens of sleeping services, which would fill the file with zeros. */
function isNotable({ kind, cpuPercent, memoryBytes }: ContainerView): boolean {
  return (
    (kind !== 'service' && kind !== 'user') ||
    (cpuPercent ?? 0) > BUSY_PERCENT ||
    (memoryBytes ?? 0) >= NOTABLE_BYTES
  );
}

export function nodeSample(node: LocalNode): Sample {
  const { host, state, snapshot, undecided } = node;
  const usage = snapshot?.usage;
  const rogueHoldings = holdingsOf(node.rogues);
  const measured = state === 'live' && {
    totalCores: usage?.cores,
    usedCores: coresOf(usage?.cpuPercent),
    totalBytes: usage?.memoryTotalBytes,
    usedBytes: usage?.memoryUsedBytes,
    rogues: node.rogues.length,
    rogueCores: coresOf(rogueHoldings.cpuPercent),
    rogueBytes: rogueHoldings.rssBytes,
    uncertain: Number(Boolean(snapshot?.facts.partlyVisible) || undecided > 0),
  };
  const drained = Number(node.drained);
  const figures = {
    stale: Number(state === 'stale'),
    offline: Number(state === 'offline'),
    drained,
    ...measured,
  };
  return { kind: 'node', subject: host.name, part: '', figures };
}

export function containerSamples(host: string, { containers }: NodeSnapshot): Sample[] {
  return [...containers.values()]
    .filter(isNotable)
    .map(({ id, cpuPercent, memoryBytes, swapBytes }) =>
      sample('container', host, { usedCores: coresOf(cpuPercent), usedBytes: memoryBytes, swapBytes }, id),
    );
}

export function rogueSample(node: JudgedNode, { root, holdings }: ProcessTree): Sample {
  const figures = {
    usedCores: coresOf(holdings.cpuPercent),
    usedBytes: holdings.rssBytes,
    gpus: holdings.gpus,
  };
  return { kind: 'rogue', subject: node.host.name, part: node.idOf(root), figures };
}

export function busiestSamples(node: JudgedNode, { processes }: NodeSnapshot): Sample[] {
  const busy: Process[] = [];
  for (const process of processes.values()) if ((process.cpuPercent ?? 0) > BUSY_PERCENT) busy.push(process);
  return busy
    .sort((a, b) => (b.cpuPercent ?? 0) - (a.cpuPercent ?? 0))
    .slice(0, BUSIEST_KEPT)
    .map((process) => {
      const { host, pid, user, args, verdict, cpuPercent, rssBytes } = node.view(process);
      return {
        kind: 'process',
        subject: host,
        part: `${pid}:${process.startTicks}`,
        figures: { usedCores: coresOf(cpuPercent), usedBytes: rssBytes },
        labels: [user, args.slice(0, ARGS_KEPT), verdict],
      };
    });
}
