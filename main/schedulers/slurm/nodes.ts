import type { AnsweredNode } from '../adapter';
import { figure, MIB } from '../resources';
import { readList, readPairs, readTime } from './fields';

/** "gpu:a100:2(S:0),gpu:v100:1(IDX:0,2),nic:1" */
function countGpus(gres: string | undefined): number | null {
  if (gres === undefined) return null;
  return readList(gres.replaceAll(/\([^()]*\)/g, ''))
    .filter((item) => item.startsWith('gpu:'))
    .reduce((sum, item) => sum + (figure(item.split(':').at(-1)) ?? 0), 0);
}

function readNode(line: string): AnsweredNode {
  const pairs = readPairs(line);
  const state = pairs.get('State') ?? 'UNKNOWN';
  const [, reason, since] = / Reason=(.*?)(?: \[[^@\]]*@(\d+)\]|$)/.exec(line) ?? [];
  const gpus = countGpus(pairs.get('Gres'));
  return {
    name: pairs.get('NodeName') ?? '',
    otherNames: [pairs.get('NodeHostName'), pairs.get('NodeAddr')].flatMap((name) => name || []),
    doubt: null,
    state,
    drained: state.includes('DRAIN'),
    rack: null,
    partitions: readList(pairs.get('Partitions')),
    health: reason ?? null,
    healthAt: readTime(since),
    total: { cores: figure(pairs.get('CPUTot')), memoryBytes: figure(pairs.get('RealMemory'), MIB), gpus },
    allocated: {
      cores: figure(pairs.get('CPUAlloc')),
      memoryBytes: figure(pairs.get('AllocMem'), MIB),
      gpus: gpus === 0 ? 0 : countGpus(pairs.get('GresUsed')),
    },
    containers: null,
  };
}

/** Reads `scontrol --details --oneliner show node`. */
export function readNodes(text: string): AnsweredNode[] {
  return text
    .split('\n')
    .filter((line) => /^NodeName=\S/.test(line))
    .map(readNode);
}

/** By node, the threads of each core, from the same text. */
export function readThreads(text: string): Map<string, number> {
  const found = text.matchAll(/^NodeName=(\S+) .*? ThreadsPerCore=(\d+)/gm);
  return new Map(Array.from(found, ([, name = '', threads]) => [name, Number(threads)]));
}
