import { formatByteRate, formatBytes, formatDecimal, plural } from '../../shared/format';
import type { Resource } from '../../shared/finding';
import type { NodeUsage } from '../../shared/node';
import type { MeasuredContainer } from '../node/model/container-figures';
import type { NodeModel } from '../node/model/node-model';
import type { Process } from '../node/model/snapshot';
import type { Parties, Share } from './parties';

const MIB = 2 ** 20;

export interface Cause {
  text: string;
  culprits: Share[];
  pending?: true;
}

/** How waiting for one resource is explained. */
export interface Explainer {
  noun: string;
  weightOf(process: Process): number;
  /** What shows a shortage even on a kernel that counts no waiting. */
  symptom(model: NodeModel): string | null;
  /** The limit of its own that holds a container back. */
  ownLimit(container: MeasuredContainer, usage: NodeUsage): string | null;
  cause(model: NodeModel, parties: Parties): Cause;
}

/** The two largest that take at least `least`. A job has been granted its share, so it is named only if no other is. */
function blame(shares: readonly Share[], least: number, describe: (amount: number) => string): Cause | null {
  const large = shares.filter(({ amount }) => amount >= least);
  const ungranted = large.filter(({ group }) => group.job === null);
  const [first, second] = ungranted.length > 0 ? ungranted : large;
  if (!first) return null;
  const culprits = second && second.amount >= first.amount / 3 ? [first, second] : [first];
  return {
    culprits,
    text: culprits.map(({ party, amount }) => `${party.name} ${describe(amount)}`).join(', and '),
  };
}

function unexplained({ facts }: NodeModel, text: string): Cause {
  return {
    culprits: [],
    text:
      facts.partlyVisible === null
        ? text
        : 'the cause is not known, since this login cannot see all processes',
  };
}

const areCoresFull = ({ usageMeter, usage }: NodeModel): boolean =>
  (usageMeter.idlePercent ?? Infinity) <= 15 * (usage.cores ?? 0);

const cpu: Explainer = {
  noun: 'CPU',
  weightOf: ({ cpuPercent }) => (cpuPercent ?? 0) / 100,
  symptom(model) {
    const { load, cores, cpuStallPercent } = model.usage;
    const isOverloaded =
      cpuStallPercent === null && areCoresFull(model) && (load ?? 0) >= 1.25 * (cores ?? Infinity);
    return isOverloaded ? `the load is ${formatDecimal(load)} on ${plural(cores ?? 0, 'core')}` : null;
  },
  ownLimit(container, { cores }) {
    const limit = container.figure('cpuLimitCores') ?? Infinity;
    const isReached = limit < (cores ?? 0) && (container.figure('cpuPercent') ?? 0) >= 85 * limit;
    return isReached ? `${formatDecimal(limit)} cores` : null;
  },
  cause(model, parties) {
    const { usage } = model;
    if (usage.cpuPercent === null)
      return { culprits: [], text: 'the cause is being measured', pending: true };
    if (!areCoresFull(model))
      return {
        culprits: [],
        text: 'the node has idle cores now, so the work comes in bursts or is bound to the same few',
      };
    const least = Math.max(Math.min(0.4, usage.cpuPercent / 500), 0.04 * (usage.cores ?? 0));
    return (
      blame(
        parties.shares((process) => cpu.weightOf(process)),
        least,
        (cores) => `takes ${formatDecimal(cores)} of ${plural(usage.cores ?? 0, 'core')}`,
      ) ?? unexplained(model, 'no one job or user takes much of it')
    );
  },
};

const memoryShare = ({ memoryUsedBytes, memoryTotalBytes }: NodeUsage): number =>
  (memoryUsedBytes ?? 0) / (memoryTotalBytes ?? Infinity);
const isMemoryShort = (usage: NodeUsage): boolean => memoryShare(usage) >= 0.85;
const swapping = ({ swapBytesPerSecond: rate }: NodeUsage): string =>
  (rate ?? 0) >= MIB ? `, and the node swaps ${formatByteRate(rate)}` : '';

const memory: Explainer = {
  noun: 'memory',
  weightOf: ({ rssBytes, swapBytes }) => rssBytes + (swapBytes ?? 0),
  symptom: ({ usage }) =>
    memoryShare(usage) >= 0.97 || (isMemoryShort(usage) && swapping(usage))
      ? `memory is ${Math.round(100 * memoryShare(usage))}% full`
      : null,
  ownLimit(container, usage) {
    const limit = container.figure('memoryLimitBytes') ?? Infinity;
    // Page cache fills any limit in time, so it says little while the whole node is short.
    const held =
      (container.figure('memoryBytes') ?? 0) +
      (isMemoryShort(usage) ? 0 : (container.figure('cacheBytes') ?? 0));
    return held >= 0.85 * limit ? formatBytes(limit) : null;
  },
  cause(model, parties) {
    const { usage } = model;
    const total = usage.memoryTotalBytes;
    const { text, culprits } = isMemoryShort(usage)
      ? (blame(
          parties.shares((process) => memory.weightOf(process)),
          0.1 * (total ?? 0),
          (bytes) => `holds ${formatBytes(bytes)} of ${formatBytes(total)}`,
        ) ??
        unexplained(
          model,
          'no one job or user holds much of it, so look at files in /dev/shm and other tmpfs',
        ))
      : { culprits: [], text: 'the node as a whole has memory to spare now' };
    return { culprits, text: text + swapping(usage) };
  },
};

const io: Explainer = {
  noun: 'I/O',
  weightOf: ({ state, cpuPercent }) => (state === 'D' ? 100 : 0) + (cpuPercent ?? 0),
  symptom: () => null,
  ownLimit: () => null,
  cause(model, parties) {
    const { usage, containerTable } = model;
    const use = containerTable.answers.diskUse;
    if (!use) return { culprits: [], text: 'who uses the disks is being measured', pending: true };
    const traffic = (usage.diskReadBytesPerSecond ?? 0) + (usage.diskWriteBytesPerSecond ?? 0);
    // A cgroup's figure is put down to whoever is most active in it.
    const ofContainers = (amounts: ReadonlyMap<string, number>): Share[] =>
      containerTable.measured
        .flatMap(({ identity, members }) => {
          const amount = amounts.get(identity.id);
          const [share] = amount ? parties.shares((process) => io.weightOf(process), members) : [];
          return share && amount ? [{ ...share, amount }] : [];
        })
        .sort((a, b) => b.amount - a.amount);
    const byRate = (shares: Share[]): Cause | null =>
      blame(shares, Math.max(MIB / 4, 0.2 * traffic), (rate) => `reads and writes ${formatByteRate(rate)}`);
    const measured =
      byRate(parties.shares((process) => use.processes.get(process) ?? 0)) ??
      byRate(ofContainers(use.containers));
    if (measured) return measured;
    const total = `the node's disks move ${formatByteRate(traffic)}`;
    if (use.complete) return unexplained(model, `${total}, and no one job or user moves much`);
    return (
      blame(
        ofContainers(use.unwritten),
        16 * MIB,
        (bytes) => `has ${formatBytes(bytes)} waiting to be written`,
      ) ?? {
        culprits: [],
        text: `${total}, but for whom is not known, since only root may read other users' I/O`,
      }
    );
  },
};

export const EXPLAINERS: Record<Resource, Explainer> = { cpu, memory, io };
