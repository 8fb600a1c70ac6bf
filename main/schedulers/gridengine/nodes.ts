import type { AnsweredNode } from '../adapter';
import { figure, sizeInBytes, sumResources } from '../resources';
import { resourcesOf } from './jobs';
import type { HostRow, QueueInstance } from './xml';

/** By a queue instance's state letters, the gravest first. */
const STATES: [RegExp, string][] = [
  [/u/, 'unreachable'],
  [/E/, 'in error'],
  [/c/, 'misconfigured'],
  [/d/, 'disabled'],
  [/D/, 'disabled by calendar'],
  [/[sSC]/, 'suspended'],
  [/o/, 'orphaned'],
  [/[aA]/, 'overloaded'],
];

/** An instance that qstat shows has its total from the same moment as its jobs. */
function hiddenWork(
  name: string,
  usedPerQhost: number,
  shown: QueueInstance | undefined,
): string | undefined {
  const used = shown?.slots_used ?? usedPerQhost;
  const listed = shown?.job_list.reduce((sum, { slots }) => sum + slots, 0) ?? 0;
  return used > listed
    ? `qstat lists ${listed} of the ${used} slots that are in use in ${name}; a sge_qstat file or a wrapper may hide jobs`
    : undefined;
}

export function readNode(host: HostRow, instances: ReadonlyMap<string, QueueInstance>): AnsweredNode {
  const queues = host.queue.map(({ name, queuevalue }) => {
    const letters = queuevalue.get('state_string') ?? '';
    const shown = instances.get(`${name}@${host.name}`);
    const used = figure(queuevalue.get('slots_used')) ?? 0;
    return {
      name,
      letters,
      trouble: STATES.find(([pattern]) => pattern.test(letters))?.[1],
      rows: shown?.job_list ?? [],
      hidden: hiddenWork(`${name}@${host.name}`, used, shown),
    };
  });
  const rows = queues.flatMap((queue) => queue.rows);
  const troubled = queues.filter(({ trouble }) => trouble !== undefined);
  const usable = troubled.length < queues.length;
  return {
    name: host.name,
    otherNames: [],
    doubt: null,
    unlistedWork: queues.find(({ hidden }) => hidden)?.hidden,
    state: usable ? (rows.length > 0 ? 'in use' : 'idle') : (troubled[0]?.trouble ?? 'in no queue'),
    drained: queues.length > 0 && queues.every(({ letters }) => letters.includes('d')),
    rack: null,
    partitions: queues.map(({ name }) => name),
    health: troubled.map(({ name, trouble }) => `${name} is ${trouble}`).join('; ') || null,
    healthAt: null,
    total: {
      cores: figure(host.hostvalue.get('num_proc')),
      memoryBytes: sizeInBytes(host.hostvalue.get('mem_total')),
      gpus: null,
    },
    allocated: sumResources(rows.map((row) => resourcesOf(row))),
    containers: null,
  };
}
