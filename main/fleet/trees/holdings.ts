import type { Holdings } from '../../../shared/node';
import type { Process } from '../../node/model/snapshot';

/** With its finished children's. Those of root's daemons are others' work. */
export function cpuSecondsOf({ uid, cpuSeconds, childCpuSeconds }: Process): number {
  return cpuSeconds + (uid === 0 ? 0 : (childCpuSeconds ?? 0));
}

/** For processes of one node, so that a GPU that they share counts once. */
export function holdingsOf(processes: Iterable<Process>): Holdings {
  const holdings = { cpuPercent: 0, cpuSeconds: 0, rssBytes: 0, gpus: 0 };
  const gpus = new Set<string>();
  for (const process of processes) {
    holdings.cpuPercent += process.cpuPercent ?? 0;
    holdings.cpuSeconds += cpuSecondsOf(process);
    holdings.rssBytes += process.rssBytes;
    for (const { uuid } of process.gpus) gpus.add(uuid);
  }
  holdings.gpus = gpus.size;
  return holdings;
}

export function sumHoldings(parts: readonly Holdings[]): Holdings {
  const sum = (key: keyof Holdings): number => parts.reduce((total, part) => total + part[key], 0);
  return {
    cpuPercent: sum('cpuPercent'),
    cpuSeconds: sum('cpuSeconds'),
    rssBytes: sum('rssBytes'),
    gpus: sum('gpus'),
  };
}

/** Nodes commonly have about this much memory a core. */
const BYTES_PER_CORE = 4 * 1024 ** 3;

/** Those who hold most come first: GPUs, then cores and memory together. */
export function compareHoldings(a: Holdings, b: Holdings): number {
  // In tenths of a core, so that noise does not shuffle the ranking.
  const weight = ({ cpuPercent, rssBytes }: Holdings): number =>
    Math.round(cpuPercent / 10 + (10 * rssBytes) / BYTES_PER_CORE);
  return b.gpus - a.gpus || weight(b) - weight(a);
}
