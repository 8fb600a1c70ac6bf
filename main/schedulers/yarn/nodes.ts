import { z } from 'zod';
import type { AnsweredNode } from '../adapter';
import { figure, MIB, sumResources } from '../resources';
import { amount, many } from './replies';

/** In any other state the ResourceManager has no current word from the NodeManager about its containers. */
const HEARD_STATES = new Set(['RUNNING', 'UNHEALTHY', 'DECOMMISSIONING', 'DECOMMISSIONED']);

const nodeSchema = z
  .object({
    nodeHostName: z.string().min(1),
    state: z.string(),
    rack: z.string().nullable().catch(null),
    healthReport: z.string().catch(''),
    nodeLabels: many(z.string()).catch([]),
    lastHealthUpdate: amount,
    numContainers: amount,
    usedMemoryMB: amount,
    availMemoryMB: amount,
    usedVirtualCores: amount,
    availableVirtualCores: amount,
  })
  .transform((node): AnsweredNode => {
    const allocated = {
      cores: node.usedVirtualCores,
      memoryBytes: figure(node.usedMemoryMB, MIB),
      gpus: null,
    };
    const free = {
      cores: node.availableVirtualCores,
      memoryBytes: figure(node.availMemoryMB, MIB),
      gpus: null,
    };
    return {
      name: node.nodeHostName,
      otherNames: [],
      doubt: HEARD_STATES.has(node.state) ? null : `YARN reports this node as ${node.state}`,
      state: node.state,
      drained: node.state.startsWith('DECOMMISSION'),
      rack: node.rack,
      partitions: node.nodeLabels,
      health: node.healthReport || null,
      healthAt: node.lastHealthUpdate || null,
      total: sumResources([allocated, free]),
      allocated,
      containers: node.numContainers,
    };
  });

/** A NodeManager that came back on another port is listed twice; the one that runs counts. */
export const nodesSchema = z
  .object({ nodes: z.object({ node: many(nodeSchema) }).nullable() })
  .transform(({ nodes }) => {
    const byName = new Map<string, AnsweredNode>();
    for (const node of nodes?.node ?? [])
      if (byName.get(node.name)?.state !== 'RUNNING') byName.set(node.name, node);
    return [...byName.values()];
  });
