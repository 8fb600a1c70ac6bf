import { connectionProcesses } from './own-processes';
import type { ConsoleStanding, Process } from './snapshot';

type Processes = ReadonlyMap<number, Process>;

/** Text that the sampler's program has held in every release. Anyone can copy it. */
const SAMPLER_TEXT = 'function sample_processes(';
const SHELL = 'sh -s';

/** The uids that run what looks like a collector, other than this console's. */
export function collectorAccounts(processes: Processes, ownPids: ReadonlySet<number>): Set<number> {
  const uids = new Set<number>();
  for (const { pid, uid, name, args } of processes.values()) {
    if (uid !== null && name.endsWith('awk') && args?.includes(SAMPLER_TEXT) && !ownPids.has(pid))
      uids.add(uid);
  }
  return uids;
}

/** The `systemd --user` that a login brings with it, but none of the units that it runs. */
function isUserManager({ uid, cgroup }: Process): boolean {
  return cgroup === `/user.slice/user-${uid}.slice/user@${uid}.service/init.scope`;
}

/**
 * The processes of other consoles' connections, each with the standing of its account. Every shell of that account
 * counts, because ClusterShell logs in anew for a reap.
 */
export function otherConsoleProcesses(
  processes: Processes,
  accounts: ReadonlyMap<number, ConsoleStanding>,
): Map<number, ConsoleStanding> {
  const found = new Map<number, ConsoleStanding>();
  for (const [uid, standing] of accounts) {
    const owned = [...processes.values()].filter((process) => process.uid === uid);
    const shells = owned.filter(({ args }) => args === SHELL);
    for (const pid of connectionProcesses(owned, shells)) {
      if (processes.get(pid)?.uid === uid) found.set(pid, standing);
    }
    for (const { pid } of owned.filter(isUserManager)) found.set(pid, standing);
  }
  return found;
}
