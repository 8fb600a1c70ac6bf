export interface Partition {
  name: string;
  prefix: string;
  /** Of all nodes. */
  share: number;
  cores: number;
  memoryMiB: number;
  gpus: number;
}

export interface NodePlan {
  name: string;
  rack: string;
  partition: Partition;
  offline: boolean;
}

export const DEMO_NODES = 200;

const GIB = 1024;
const NODES_PER_RACK = 20;

const BATCH: Partition = { name: 'batch', prefix: 'n', share: 1, cores: 64, memoryMiB: 256 * GIB, gpus: 0 };
const SPECIAL: readonly Partition[] = [
  { name: 'debug', prefix: 'dbg', share: 0.04, cores: 32, memoryMiB: 128 * GIB, gpus: 0 },
  { name: 'highmem', prefix: 'mem', share: 0.1, cores: 96, memoryMiB: 1024 * GIB, gpus: 0 },
  { name: 'gpu', prefix: 'gpu', share: 0.17, cores: 48, memoryMiB: 512 * GIB, gpus: 4 },
];

/** The batch partition takes what the others leave. */
export function planNodes(count: number, offlineShare: number): NodePlan[] {
  const special = SPECIAL.map((partition) => ({ partition, size: Math.round(count * partition.share) }));
  const batch = { partition: BATCH, size: special.reduce((left, { size }) => left - size, count) };
  const offlineUpTo = (index: number): number => Math.floor(index * offlineShare + 0.25);
  const rackDigits = Math.max(2, String(Math.ceil(count / NODES_PER_RACK)).length);
  return [batch, ...special]
    .flatMap(({ partition, size }) =>
      Array.from({ length: size }, (_, index) => ({
        name: partition.prefix + String(index + 1).padStart(Math.max(2, String(size).length), '0'),
        partition,
      })),
    )
    .map((node, index) => ({
      ...node,
      rack: `rack${String(Math.floor(index / NODES_PER_RACK) + 1).padStart(rackDigits, '0')}`,
      offline: offlineUpTo(index + 1) > offlineUpTo(index),
    }));
}
