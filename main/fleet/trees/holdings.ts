import type { Holdings } from '../../../shared/node';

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
