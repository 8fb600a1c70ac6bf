import type { Caps } from '../../shared/contract/limits';
import { isShortLived } from '../../shared/short-lived';
import type { Policy } from '../config/policy/policy';
import type { NodeSnapshot, Process } from '../node/model/snapshot';
import { isListed, type Owner } from './owners';
import { programOf } from './programs';

/**
 * What one user may use on a login node: the first override that fits, over the common values. While it is not known
 * whether one fits, there is no bound.
 */
export function allowanceOf(
  { loginNodes }: Policy,
  { groupNames }: NodeSnapshot,
  isAmong: (hosts: ReadonlySet<string>) => boolean,
  owner: Owner,
  processes: readonly Process[],
): Caps {
  const unbounded = { cpuPercent: null, memoryBytes: null };
  const { cpuPercent, memoryBytes, overrides } = loginNodes;
  for (const override of overrides) {
    const { hosts, users, groups } = override;
    if (hosts && !isAmong(hosts)) continue;
    if (users && !isListed(owner, users)) {
      if (owner.naming === 'named') continue;
      return unbounded;
    }
    const gids = groups ? [...new Set(processes.flatMap((process) => process.gids))] : [];
    if (groups && !gids.some((gid) => groups.has(String(gid)) || groups.has(groupNames.get(gid) ?? ''))) {
      if (gids.length > 0 && gids.every((gid) => groupNames.has(gid))) continue;
      return unbounded;
    }
    return {
      cpuPercent: override.cpuPercent ?? cpuPercent,
      memoryBytes: override.memoryBytes ?? memoryBytes,
    };
  }
  return { cpuPercent, memoryBytes };
}

/** With shared pages counted once, where a cgroup tells. */
export function countedMemoryOf(snapshot: NodeSnapshot, process: Process): number {
  return Math.round(snapshot.memoryOf?.(process) ?? process.rssBytes);
}

/** Those of one user's processes that count towards the allowance. */
export function countedOf({ loginNodes: { uncounted } }: Policy, processes: readonly Process[]): Process[] {
  if (uncounted.size === 0) return [...processes];
  const counted = processes.filter(
    (process) =>
      ![programOf(process), process.name, process.executable ?? ''].some((name) => uncounted.has(name)),
  );
  // Nobody sees what the short-lived processes were, and a build makes many.
  return counted.length < processes.length ? counted.filter((process) => !isShortLived(process)) : counted;
}
