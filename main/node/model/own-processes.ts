import type { Process } from './snapshot';

function lineage(processes: ReadonlyMap<number, Process>, pid: number): Set<number> {
  const pids = new Set<number>();
  for (let next = processes.get(pid); next && !pids.has(next.pid); next = processes.get(next.ppid))
    pids.add(next.pid);
  return pids;
}

/** The parents of these shells, and the candidates that descend from them or share their sessions. */
export function connectionProcesses(
  candidates: readonly Process[],
  shells: readonly Pick<Process, 'pid' | 'ppid'>[],
): Set<number> {
  const family = new Set(shells.map(({ pid, ppid }) => (ppid > 1 ? ppid : pid)));
  for (let size = 0; size < family.size;) {
    size = family.size;
    for (const { pid, ppid, session } of candidates)
      if (family.has(ppid) || family.has(session)) family.add(pid);
  }
  return family;
}

/**
 * The collector, what it descends from, and what else its connection runs for the login account. Another
 * user's process counts only in the collector's own session, where sudo puts it: one server process may carry
 * everybody's sessions.
 */
export function ownProcesses(
  processes: ReadonlyMap<number, Process>,
  collectorPid: number,
  loginUid: number,
): Set<number> {
  const candidates: Process[] = [];
  for (const process of processes.values())
    if (process.uid === loginUid || process.session === collectorPid) candidates.push(process);
  const collector = processes.get(collectorPid) ?? { pid: collectorPid, ppid: 0 };
  return new Set([...lineage(processes, collectorPid), ...connectionProcesses(candidates, [collector])]);
}
