import type { Process } from './snapshot';

function lineage(processes: ReadonlyMap<number, Process>, pid: number): Set<number> {
  const pids = new Set<number>();
  for (let next = processes.get(pid); next && !pids.has(next.pid); next = processes.get(next.ppid))
    pids.add(next.pid);
  return pids;
}

/**
 * The collector, what it descends from, and what else its connection runs for the login account. Another
 * user's process never counts, even where one server process carries everybody's sessions.
 */
export function ownProcesses(
  processes: ReadonlyMap<number, Process>,
  collectorPid: number,
  loginUid: number,
): Set<number> {
  const own = lineage(processes, collectorPid);
  const parent = processes.get(collectorPid)?.ppid ?? 0;
  const family = new Set([parent > 1 ? parent : collectorPid]);
  const candidates: Process[] = [];
  for (const process of processes.values()) if (process.uid === loginUid) candidates.push(process);
  for (let size = 0; size < family.size;) {
    size = family.size;
    for (const { pid, ppid, session } of candidates)
      if (family.has(ppid) || family.has(session)) family.add(pid);
  }
  for (const pid of family) own.add(pid);
  return own;
}
