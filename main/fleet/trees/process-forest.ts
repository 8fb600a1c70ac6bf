import type { Process } from '../../node/model/snapshot';

interface Branch {
  process: Process;
  parent: Branch | null;
  children: Branch[];
  /** Its place in the list that `forestOf` gives. */
  index: number;
}

/** Joins processes by parentage, and lists them parents first. A cycle is cut at its lowest PID. */
export function forestOf(
  processes: Iterable<Process>,
  belongsUnder: (child: Process, parent: Process) => boolean = () => true,
): Branch[] {
  const branches = new Map<number, Branch>();
  for (const process of processes)
    branches.set(process.pid, { process, parent: null, children: [], index: -1 });
  for (const branch of branches.values()) {
    const parent = branches.get(branch.process.ppid);
    if (!parent || parent === branch || !belongsUnder(branch.process, parent.process)) continue;
    branch.parent = parent;
    parent.children.push(branch);
  }

  const listed: Branch[] = [];
  const list = (root: Branch): void => {
    for (const branch of descendantsOf(root)) branch.index = listed.push(branch) - 1;
  };
  for (const branch of branches.values()) if (branch.parent === null) list(branch);
  for (const branch of branches.values()) if (branch.index === -1) list(cutCycleAbove(branch));
  return listed;
}

/** The branch itself, then all below it, parents first. */
export function descendantsOf(root: Branch): Branch[] {
  const found = [root];
  for (const branch of found) for (const child of branch.children) found.push(child);
  return found;
}

function cutCycleAbove(start: Branch): Branch {
  const line = new Set([start]);
  let entry = start;
  for (const { parent } of line) if (parent) line.add((entry = parent));
  const cycle = [...line].slice([...line].indexOf(entry));
  const root = cycle.reduce((lowest, branch) => (branch.process.pid < lowest.process.pid ? branch : lowest));
  if (root.parent) root.parent.children = root.parent.children.filter((child) => child !== root);
  root.parent = null;
  return root;
}
