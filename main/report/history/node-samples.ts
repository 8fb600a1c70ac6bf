import { CONTAINER_FIGURES, inBaseUnit, listFigures, NODE_FIGURES } from '../../../shared/figures';
import type { JudgedNode } from '../../fleet/judged-node';
import type { LocalNode } from '../../fleet/shard-query';
import { rogueHoldingsOf } from '../../fleet/trees/rogue-holdings';
import type { ProcessTree } from '../../fleet/trees/rogue-trees';
import type { MeasuredContainer } from '../../node/model/container-figures';
import { scanProcesses } from '../../node/model/scan-processes';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import { coresOf } from '../views/dashboard-sums';
import { BUSIEST_KEPT } from './store/samples';
import type { Sample } from './track';

const BUSY_PERCENT = 1;
const NOTABLE_BYTES = 256 * 2 ** 20;
const ARGS_KEPT = 160;

const RECORDED_OF_NODES = listFigures(NODE_FIGURES).filter(({ history }) => history);
const RECORDED_OF_CONTAINERS = listFigures(CONTAINER_FIGURES).filter(({ history }) => history);

/** A node has dozens of sleeping services, which would fill the file with zeros. */
function isNotable(container: MeasuredContainer): boolean {
  const { kind } = container.identity;
  return (
    (kind !== 'service' && kind !== 'user' && kind !== 'cgroup') ||
    (container.figure('cpuPercent') ?? 0) > BUSY_PERCENT ||
    (container.figure('memoryBytes') ?? 0) >= NOTABLE_BYTES
  );
}

export function nodeSample(node: LocalNode): Sample {
  const { host, state, snapshot, undecided, rogues, drained } = node;
  const figures: Sample['figures'] = {
    stale: Number(state === 'stale'),
    offline: Number(state === 'offline'),
    drained: Number(drained),
  };
  if (state === 'live' && snapshot) {
    const held = rogueHoldingsOf(node);
    for (const figure of RECORDED_OF_NODES)
      figures[figure.history ?? ''] = inBaseUnit(figure, snapshot.usage[figure.name]);
    figures.rogues = rogues.length;
    figures.rogueCores = coresOf(held.cpuPercent);
    figures.rogueBytes = held.rssBytes;
    figures.uncertain = Number(snapshot.facts.partlyVisible !== null || undecided > 0);
  }
  return { kind: 'node', subject: host.name, part: '', figures };
}

export function containerSamples({ host, containers }: LocalNode): Sample[] {
  return containers.filter(isNotable).map((container) => {
    const figures: Sample['figures'] = {};
    for (const figure of RECORDED_OF_CONTAINERS)
      figures[figure.history ?? ''] = inBaseUnit(figure, container.figure(figure.name));
    return { kind: 'container', subject: host.name, part: container.identity.id, figures };
  });
}

export function rogueSample(node: JudgedNode, { root, holdings }: ProcessTree): Sample {
  const figures = {
    usedCores: coresOf(holdings.cpuPercent),
    usedBytes: holdings.rssBytes,
    gpus: holdings.gpus,
  };
  return { kind: 'rogue', subject: node.host.name, part: node.idOf(root), figures };
}

export function busiestSamples(node: JudgedNode, snapshot: NodeSnapshot): Sample[] {
  const busy: Process[] = [];
  scanProcesses(snapshot, (process, keep) => {
    if ((process.cpuPercent ?? 0) > BUSY_PERCENT) busy.push(keep());
  });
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
