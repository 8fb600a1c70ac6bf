import type { Party } from '../../shared/finding';
import type { Judgement } from '../../shared/verdict';
import type { NodeSnapshot, Process } from '../node/model/snapshot';
import { ownersIn } from '../rules/owners';

const PIDS_GIVEN = 64;
/** Of the weightiest process's amount. A shell that idles beside a hog is not to blame. */
const WEIGHTY_SHARE = 0.05;

/** Processes that a finding names together. */
export interface Group {
  members: Process[];
  rogue: boolean;
  job: string | null;
  /** Its own name if it is a job or a service. */
  title: string | null;
  user: string;
}

export interface Share {
  group: Group;
  amount: number;
  party: Party;
}

/** A node's processes by who answers for them. Those of consoles are left out. */
export class Parties {
  private readonly groups = new Map<Process, Group>();

  constructor(snapshot: NodeSnapshot, judgements: ReadonlyMap<Process, Judgement>) {
    const ownerOf = ownersIn(snapshot);
    const byKey = new Map<string, Group>();
    for (const process of snapshot.processes.values()) {
      if (snapshot.ownPids.has(process.pid) || snapshot.otherConsoles?.get(process.pid) === 'confirmed')
        continue;
      const { container, kernelThread } = process;
      const rogue = judgements.get(process)?.verdict === 'rogue';
      const job = rogue ? null : (container?.job ?? null);
      const named = !rogue && container && container.kind !== 'user' ? container.name : null;
      const title = kernelThread ? 'the kernel' : named;
      const user = title === null ? (ownerOf(process)?.name ?? 'someone') : '';
      const key = title ?? `${rogue}/${user}`;
      const group = byKey.get(key) ?? { members: [], rogue, job, title, user };
      byKey.set(key, group);
      group.members.push(process);
      this.groups.set(process, group);
    }
  }

  /** Largest first. With `among`, only those processes count. */
  shares(amountOf: (process: Process) => number, among: Iterable<Process> = this.groups.keys()): Share[] {
    const found = new Map<Group, [Process, number][]>();
    for (const process of among) {
      const group = this.groups.get(process);
      if (!group) continue;
      if (!found.has(group)) found.set(group, []);
      found.get(group)?.push([process, amountOf(process)]);
    }
    return [...found].map(([group, amounts]) => shareOf(group, amounts)).sort((a, b) => b.amount - a.amount);
  }
}

function shareOf(group: Group, amounts: [Process, number][]): Share {
  const { rogue, job, title, user } = group;
  const [lead, most = 0] = amounts.sort((a, b) => b[1] - a[1])[0] ?? [];
  const pids = amounts
    .filter(([, amount]) => amount >= WEIGHTY_SHARE * most)
    .slice(0, PIDS_GIVEN)
    .map(([{ pid }]) => pid);
  const name = title ?? (rogue ? `${user}'s rogue (${lead?.name})` : `${user}'s ${lead?.name}`);
  return {
    group,
    amount: amounts.reduce((sum, [, amount]) => sum + amount, 0),
    party: { name, job, rogue, pids },
  };
}

/** "a", "a and b", "a, b and 3 more" */
export function listNames(parties: readonly Party[]): string {
  const names = parties.map(({ name }) => name);
  const shown = names.length > 3 ? [...names.slice(0, 2), `${names.length - 2} more`] : names;
  return [shown.slice(0, -1).join(', '), shown.at(-1)].filter(Boolean).join(' and ');
}
