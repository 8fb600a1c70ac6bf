import { containerOfCgroup } from '../containers/identify';
import { type CgroupCounter, ROOT } from './cgroup-counters';
import type { CpuBalance } from './cpu-balance';
import type { Membership, TrackedProcess } from './process-columns';
import { membershipOf } from './membership';

/** What the processes behind some use were like. */
export interface Likeness {
  uid: number;
  membership: Membership | null;
  ppid: number;
}

interface Sighting extends Likeness {
  at: number;
  /** How far this owner is ahead of all others in the cgroup. */
  lead: number;
}

const SIGHTING_SECONDS = 60;
const LONGEST_LEAD = 5;

export function likenessOf({ uid, membership, ppid }: TrackedProcess): Likeness {
  return { uid: uid ?? 0, membership, ppid };
}

/** Says whose the use is that a cgroup's processes do not explain. */
export class ShortLivedOwners {
  private readonly sightings = new WeakMap<CgroupCounter, Sighting>();

  constructor(
    private readonly balance: CpuBalance,
    private readonly processes: ReadonlyMap<number, TrackedProcess>,
  ) {}

  /** A newborn that was caught at work. Where several owners share a cgroup, the one most often caught is taken. */
  noteSighting(process: TrackedProcess, uptime: number): void {
    const counter = this.balance.counterOf(process);
    if (!counter || process.uid === null || process.kernelThread) return;
    const last = this.recent(counter, uptime);
    if (last && last.uid !== process.uid && --last.lead > 0) return;
    const lead = last?.uid === process.uid ? Math.min(last.lead + 1, LONGEST_LEAD) : 1;
    this.sightings.set(counter, { ...likenessOf(process), at: uptime, lead });
  }

  of(counter: CgroupCounter, uptime: number): Likeness {
    const container = counter.path === ROOT ? null : containerOfCgroup(counter.path);
    const ownerUid = container?.ownerUid ?? null;
    const sighted = this.recent(counter, uptime);
    if (sighted && (ownerUid === null || sighted.uid === ownerUid)) return sighted;

    const all = [...this.processes.values()];
    const members = all.filter((process) => this.balance.counterOf(process) === counter);
    if (ownerUid !== null) {
      const gids = all.find(({ uid }) => uid === ownerUid)?.gids.join() ?? '-';
      return { uid: ownerUid, membership: membershipOf(`${gids || '-'} ${counter.cgroupText}`), ppid: 1 };
    }
    // A job's launcher is root's, and a service's first process shows its account.
    const example = (container?.job ? members.find(({ uid }) => uid !== 0) : null) ?? members[0];
    const membership = example?.membership ?? membershipOf(`- ${counter.cgroupText}`);
    return { uid: container ? (example?.uid ?? 0) : 0, membership, ppid: 1 };
  }

  private recent(counter: CgroupCounter, uptime: number): Sighting | null {
    const sighting = this.sightings.get(counter);
    return sighting && uptime - sighting.at < SIGHTING_SECONDS ? sighting : null;
  }
}
