import type { Process } from './snapshot';

type Processes = ReadonlyMap<number, Process>;

export function parentOf(processes: Processes, process: Process): Process | undefined {
  return process.ppid === process.pid ? undefined : processes.get(process.ppid);
}

/**
 * Makes a look-up of the first thing that `pick` finds in a process or, failing that, in its ancestors.
 * Each process is picked once, however deep the tree, and a cycle ends the search.
 */
export function inherited<Found>(
  processes: Processes,
  pick: (process: Process) => Found | null,
): (process: Process | undefined) => Found | null {
  const known = new Map<Process, Found | null>();
  return (start) => {
    const path: Process[] = [];
    let found: Found | null = null;
    for (let process = start; process && found === null; process = parentOf(processes, process)) {
      const earlier = known.get(process);
      if (earlier !== undefined) {
        found = earlier;
        break;
      }
      known.set(process, null);
      path.push(process);
      found = pick(process);
    }
    if (found !== null) for (const process of path) known.set(process, found);
    return found;
  };
}

/** From the parent upwards. */
export function ancestorsOf(processes: Processes, process: Process): Process[] {
  const line = new Set([process]);
  for (const member of line) {
    const parent = parentOf(processes, member);
    if (parent) line.add(parent);
  }
  return [...line].slice(1);
}
