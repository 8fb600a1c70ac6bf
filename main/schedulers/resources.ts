import { groupBy } from '../../shared/group-by';
import {
  countJobs,
  heldBy,
  type Job,
  type NodeReport,
  type Queue,
  type Resources,
} from '../../shared/scheduler';

export const MIB = 1024 * 1024;
const NOTHING: Resources = { cores: 0, memoryBytes: 0, gpus: 0 };

/** Null for anything but a plain, non-negative number. */
export function figure(text: string | number | null | undefined, unit = 1): number | null {
  return /^\d+(?:\.\d+)?$/.test(String(text)) ? Number(text) * unit : null;
}

/** "512M", "1.50G" or "2048kb", in powers of 1024. */
export function sizeInBytes(text: string | undefined): number | null {
  const [, amount, prefix = ''] = /^([\d.]+)([kmgtp]?)b?$/i.exec(text ?? '') ?? [];
  return figure(amount, prefix === '' ? 1 : 1024 ** ('kmgtp'.indexOf(prefix.toLowerCase()) + 1));
}

/** "[days-][hours:]minutes:seconds" */
export function durationInSeconds(text: string | undefined): number | null {
  const parts = /^(?:(\d+)-)?(?:(\d+):)?(\d+):(\d+)$/.exec(text ?? '');
  if (parts === null) return null;
  return [86_400, 3600, 60, 1].reduce((sum, unit, index) => sum + unit * Number(parts[index + 1] ?? 0), 0);
}

/** A sum is null only where none of its parts was given. */
export function sumResources(parts: readonly Resources[]): Resources {
  if (parts.length === 0) return NOTHING;
  const sum = (key: keyof Resources): number | null =>
    parts.reduce<number | null>(
      (total, { [key]: part }) => (part === null ? total : (total ?? 0) + part),
      null,
    );
  return { cores: sum('cores'), memoryBytes: sum('memoryBytes'), gpus: sum('gpus') };
}

/** Queue totals for a scheduler that reports only jobs and nodes. A pending job's `allocated` is its request. */
export function tallyQueues(jobs: readonly Job[], nodes: readonly NodeReport[]): Queue[] {
  const byQueue = groupBy(
    jobs.filter(({ phase }) => phase !== 'ended'),
    ({ queue }) => queue,
  );
  const places = nodes.flatMap(({ partitions, total }) => partitions.map((queue) => ({ queue, total })));
  const totalsOf = groupBy(places, ({ queue }) => queue);
  const names = [...new Set([...totalsOf.keys(), ...byQueue.keys()])].filter((name) => name !== null);
  return names.map((name) =>
    queueOf(name, byQueue.get(name) ?? [], totalsOf.get(name)?.map(({ total }) => total) ?? []),
  );
}

function queueOf(name: string, jobs: readonly Job[], totals: readonly Resources[]): Queue {
  return {
    name,
    runningJobs: countJobs(jobs, 'running'),
    pendingJobs: countJobs(jobs, 'pending'),
    allocated: sumResources(jobs.filter(({ phase }) => phase === 'live').map(heldBy)),
    demand: sumResources(jobs.map(heldBy)),
    minShare: null,
    maxShare: totals.length === 0 ? null : sumResources(totals),
    fairShare: null,
    headroom: null,
    maxAllocation: null,
    capacityPercent: null,
  };
}

/** "1,2,6-20:2" */
export function countTasks(list: string): number {
  return list.split(',').reduce((sum, range) => {
    const [first = 0, last = first, step = 1] = range.split(/[-:]/).map(Number);
    return sum + (Math.floor((last - first) / step) + 1 || 1);
  }, 0);
}
