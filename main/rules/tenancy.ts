import { formatDateTime } from '../../shared/format';
import type { Judgement } from '../../shared/verdict';
import type { Reservation } from '../policy/policy';
import type { ActiveJob, Allocation, SchedulerTestimony } from '../schedulers/evidence';
import { judgement, type Hearing } from './hearing';
import { firstUnmatched, mayBe } from './nameless';
import type { Owner } from './owners';

/** Schedulers give times in whole seconds. */
const LEAST_LEAD_MS = 1000;

/** What one owner has been granted on this node (rules 8, 9, 11 and 12). */
type Tenancy =
  | {
      held: true;
      reserved: Judgement;
      /** For a process that started before `before`. */
      early: { before: number; judgement: Judgement } | null;
    }
  | { held: false; unallocated: Judgement; underRogue: Judgement };

export function isHeldBy({ uid, user }: Pick<Allocation, 'uid' | 'user'>, owner: Owner): boolean {
  if (uid !== null && owner.uidIsOwn) return uid === owner.uid;
  return user === owner.name || user === String(owner.uid);
}

/** The owner's live and pending jobs, on any node. */
export function activeJobsOf({ active }: SchedulerTestimony, owner: Owner): ActiveJob[] {
  const named = [owner.name, String(owner.uid)].flatMap((key) => active.byUser.get(key) ?? []);
  return [...new Set(named)].filter((job) => isHeldBy(job, owner));
}

function isInForce(hearing: Hearing, { hosts, from, until }: Reservation): boolean {
  if (hosts !== null && !hearing.isAmong(hosts)) return false;
  if (from !== null && hearing.isBefore(hearing.fromWallClock(from))) return false;
  return hearing.isWithinGrace(until === null ? null : hearing.fromWallClock(until));
}

/** When the scheduler stops letting its processes run. */
export function releaseOf({ endedAt, windDownMs = 0 }: Allocation): number {
  return (endedAt ?? Infinity) + windDownMs;
}

/** The start of the run of allocations that reaches the present with no gap longer than the grace. */
function startOfRun(hearing: Hearing, latestFirst: readonly Allocation[]): number | null {
  let start = Infinity;
  for (const allocation of latestFirst) {
    const { startedAt } = allocation;
    const joins =
      hearing.isCurrent(allocation) || releaseOf(allocation) + hearing.policy.jobEndGraceMs >= start;
    if (!joins) break;
    if (startedAt === null) return null;
    start = Math.min(start, startedAt);
  }
  return start;
}

function early(hearing: Hearing, owner: Owner, start: number): { before: number; judgement: Judgement } {
  const { policy, evidence, host } = hearing;
  // An earlier job of the run may have ended before the console looked, unless the gap itself was watched.
  const gapWasWatched = evidence.testimonies.every(
    ({ watchedSince }) => watchedSince !== null && watchedSince + policy.jobEndGraceMs < start,
  );
  const fact = `It started before ${owner.name} was given ${host} at ${hearing.timeOf(start)}`;
  return {
    before: start - Math.max(policy.minAgeMs, LEAST_LEAD_MS),
    judgement: gapWasWatched
      ? judgement('rogue', 'predates-allocation', fact)
      : judgement('unknown', 'unseen-history', `${fact}, but an earlier job may have ended unseen`),
  };
}

function reservedBy(hearing: Hearing, owner: Owner, allocation: Allocation): Judgement {
  const { kind, id, endedAt } = allocation;
  const job = kind === 'job' ? id : null;
  if (endedAt !== null) {
    const ended = `${owner.name}'s ${kind} ${id} ended here at ${hearing.timeOf(endedAt)}, within the grace`;
    return judgement('reserved', 'owner-allocated', ended, job);
  }
  const held = `${owner.name} has ${kind} ${id} on ${hearing.host}`;
  const confines = ({ containerKind, allocations }: SchedulerTestimony): boolean =>
    containerKind !== null && containerKind !== 'ducc' && allocations.includes(allocation);
  if (job === null || !hearing.evidence.testimonies.some(confines)) {
    return judgement('reserved', 'owner-allocated', held, job);
  }
  const outside = `${held}, but this process runs outside the job's limits`;
  return { ...judgement('reserved', 'owner-allocated', outside, job), flags: ['outside-job-limits'] };
}

/** For an owner with no name: the doubt that it is someone whom a scheduler or the policy knows only by name. */
export function mayBeTenant(hearing: Hearing, { uid }: Owner): Judgement | null {
  const allocations = hearing.evidence.testimonies.flatMap((testimony) => testimony.allocations);
  const tenants = [
    ...allocations.filter((allocation) => allocation.uid === null && hearing.isCurrent(allocation)),
    ...hearing.policy.reservations.filter((reservation) => isInForce(hearing, reservation)),
  ].map(({ user }) => user);
  const tenant = firstUnmatched(tenants, hearing.snapshot.userNames.values());
  return tenant === undefined ? null : mayBe(`uid ${uid}`, tenant, 'who may work here');
}

function unallocated(hearing: Hearing, owner: Owner, last: Allocation | undefined): string {
  const { mode, testimonies } = hearing.evidence;
  return [
    `${owner.name} has no ${mode === 'none' ? 'reservation' : 'job'} on ${hearing.host}`,
    ...testimonies.map(
      ({ label, requestedAt }) => `${label} was asked at ${hearing.timeOf(requestedAt ?? 0)}`,
    ),
    ...(last ? [`their ${last.kind} ${last.id} ended here at ${hearing.timeOf(last.endedAt ?? 0)}`] : []),
  ].join('; ');
}

function latestFirst(a: Allocation, b: Allocation): number {
  if (releaseOf(a) === releaseOf(b)) return Number(b.kind === 'job') - Number(a.kind === 'job');
  return releaseOf(b) - releaseOf(a);
}

export function tenancyOf(hearing: Hearing, owner: Owner): Tenancy {
  const all = hearing.evidence.testimonies.flatMap(({ allocations }) => allocations);
  const owned = all.filter((allocation) => isHeldBy(allocation, owner)).sort(latestFirst);
  const [last] = owned;

  const booking = hearing.policy.reservations.find(
    (reservation) =>
      isHeldBy({ user: reservation.user, uid: null }, owner) && isInForce(hearing, reservation),
  );
  if (booking) {
    const until = booking.until === null ? '' : ` until ${formatDateTime(booking.until)}`;
    const explanation = `The policy reserves ${hearing.host} for ${owner.name}${until}`;
    return { held: true, reserved: judgement('reserved', 'owner-allocated', explanation), early: null };
  }

  if (last && hearing.isCurrent(last)) {
    const start = startOfRun(hearing, owned);
    return {
      held: true,
      reserved: reservedBy(hearing, owner, last),
      early: start === null ? null : early(hearing, owner, start),
    };
  }

  const doubt = owner.naming === 'nameless' ? mayBeTenant(hearing, owner) : null;
  if (doubt) return { held: false, unallocated: doubt, underRogue: doubt };
  const evidence = unallocated(hearing, owner, last);
  const job = last?.kind === 'job' ? last.id : null;
  return {
    held: false,
    unallocated: judgement('rogue', 'no-allocation', evidence, job),
    underRogue: judgement('rogue', 'rogue-parent', `It descends from a rogue, and ${evidence}`, job),
  };
}
