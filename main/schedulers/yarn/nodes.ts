import { z } from 'zod';
import { groupBy } from '../../../shared/group-by';
import type { AnsweredNode } from '../adapter';
import { figure, MIB, sumResources } from '../resources';
import { amount, many, signedAmount } from './replies';

/** In any other state the ResourceManager has no current word from the NodeManager about its containers. */
const HEARD_STATES = new Set(['RUNNING', 'UNHEALTHY', 'DECOMMISSIONING', 'DECOMMISSIONED']);
/** What is left of a NodeManager that has gone. */
const GONE_STATES = new Set(['LOST', 'SHUTDOWN', 'REBOOTED', 'DECOMMISSIONED']);

const listedSchema = z.object({
  nodeHostName: z.string().min(1),
  state: z.string(),
  rack: z.string().nullable().catch(null),
  healthReport: z.string().catch(''),
  nodeLabels: many(z.string()).catch([]),
  lastHealthUpdate: amount,
  numContainers: amount,
  usedMemoryMB: amount,
  usedVirtualCores: amount,
  // By default YARN grants by memory alone, so a node can be left with fewer than no cores.
  availMemoryMB: signedAmount,
  availableVirtualCores: signedAmount,
  totalResource: z.object({ memory: amount }).nullable().catch(null),
});

function doubtOf(node: z.output<typeof listedSchema>): string | null {
  if (!HEARD_STATES.has(node.state)) return `YARN reports this node as ${node.state}`;
  // After a failover a node is RUNNING before the scheduler has taken it, and its containers, back.
  const isOutsideScheduler =
    node.usedMemoryMB === 0 && node.availMemoryMB === 0 && node.totalResource?.memory;
  return node.state === 'RUNNING' && isOutsideScheduler
    ? "YARN's scheduler has not yet taken this node in"
    : null;
}

const nodeSchema = listedSchema.transform((node): AnsweredNode => {
  const whole = (used: number | null, free: number | null): number | null =>
    used === null || free === null ? null : used + free;
  return {
    name: node.nodeHostName,
    otherNames: [],
    doubt: doubtOf(node),
    state: node.state,
    drained: node.state.startsWith('DECOMMISSION'),
    rack: node.rack,
    partitions: node.nodeLabels,
    health: node.healthReport || null,
    healthAt: node.lastHealthUpdate || null,
    total: {
      cores: whole(node.usedVirtualCores, node.availableVirtualCores),
      memoryBytes: figure(whole(node.usedMemoryMB, node.availMemoryMB), MIB),
      gpus: null,
    },
    allocated: { cores: node.usedVirtualCores, memoryBytes: figure(node.usedMemoryMB, MIB), gpus: null },
    containers: node.numContainers,
  };
});

/** A NodeManager that comes back on another port is listed twice, and RUNNING twice until the first one expires. */
function asOne(entries: AnsweredNode[]): AnsweredNode[] {
  const present = entries.filter(({ state }) => !GONE_STATES.has(state));
  const [latest] = (present.length > 0 ? present : entries).toSorted(
    (a, b) => (b.healthAt ?? 0) - (a.healthAt ?? 0),
  );
  if (latest === undefined || present.length < 2) return latest ? [latest] : [];
  return [
    {
      ...latest,
      doubt: present.find(({ doubt }) => doubt !== null)?.doubt ?? null,
      total: sumResources(present.map(({ total }) => total)),
      allocated: sumResources(present.map(({ allocated }) => allocated)),
      containers: present.reduce((sum, { containers }) => sum + (containers ?? 0), 0),
    },
  ];
}

export const nodesSchema = z
  .object({ nodes: z.object({ node: many(nodeSchema) }).nullable() })
  .transform(({ nodes }) => [...groupBy(nodes?.node ?? [], ({ name }) => name).values()].flatMap(asOne));
