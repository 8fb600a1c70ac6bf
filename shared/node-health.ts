import { NODE_FIGURES, UNIT_FORMATS } from './figures';
import type { NodeSummary, NodeUsage } from './node';

const SHOWN = [
  'cpuStallPercent',
  'memoryStallPercent',
  'ioStallPercent',
  'diskReadBytesPerSecond',
  'diskWriteBytesPerSecond',
  'swapBytesPerSecond',
  'oomKills',
  'stuckProcesses',
  'fullestDiskPercent',
] as const;

/** The figures behind a node's findings, for people. */
export function healthFigures(usage: NodeUsage | null): [label: string, value: string][] {
  return SHOWN.map((name) => {
    const { label, unit } = NODE_FIGURES[name];
    const value = usage?.[name] ?? null;
    return [label, value === null ? 'not known' : UNIT_FORMATS[unit](value)];
  });
}

/** Null where all was measured. */
export function describeUnmeasured({ usage, partlyVisible }: NodeSummary): string | null {
  if (partlyVisible !== null) return 'some processes are hidden from this login';
  if ((usage?.cpuStallPercent ?? null) === null)
    return 'this kernel does not say how long work waits (Linux 4.20 or later does, booted with psi=1)';
  return SHOWN.some((name) => usage?.[name] === null) ? 'some figures are not known' : null;
}

/** What to say of a node that has no finding. */
export function describeNoFinding(summary: NodeSummary): string {
  const gap = describeUnmeasured(summary);
  return gap === null ? 'Nothing slows this node.' : `Nothing was found to slow this node, but ${gap}.`;
}

/** The longest of a node's three waits. */
export function worstStall(...percents: (number | null | undefined)[]): number | null {
  const known = percents.filter((percent) => typeof percent === 'number');
  return known.length > 0 ? Math.round(Math.max(...known)) : null;
}
