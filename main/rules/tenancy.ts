import { formatDateTime } from '../../shared/format';
import type { Judgement } from '../../shared/verdict';
import type { Reservation } from '../config/policy/policy';
import type { ActiveJob, Allocation, NodeAllocations } from '../schedulers/evidence';
import { firstUnmatched, mayBe } from './nameless';
import type { Owner } from './owners';
import { judgement, type RuleContext } from './rule-context';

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
export function activeJobsOf({ active }: NodeAllocations, owner: Owner): ActiveJob[] {
  const named = [owner.name, String(owner.uid)].flatMap((key) => active.byUser.get(key) ?? []);
  return [...new Set(named)].filter((job) => isHeldBy(job, owner));
}

function isInForce(context: RuleContext, { hosts, from, until }: Reservation): boolean {
  if (hosts !== null && !context.isAmong(hosts)) return false;
  if (from !== null && context.isBefore(context.fromWallClock(from))) return false;
  return context.isWithinGrace(until === null ? null : context.fromWallClock(until));
}

/** When the scheduler stops letting its processes run. */
export function releaseOf({ endedAt, windDownMs = 0 }: Allocation): number {
  return (endedAt ?? Infinity) + windDownMs;
}

/** The start of the run of allocations that reaches the present with no gap longer than the grace. */
function startOfRun(context: RuleContext, latestFirst: readonly Allocation[]): number | null {
  let start = Infinity;
  for (const allocation of latestFirst) {
    const { startedAt } = allocation;
    const joins =
      context.isCurrent(allocation) || releaseOf(allocation) + context.policy.jobEndGraceMs >= start;
    if (!joins) break;
    if (startedAt === null) return null;
    start = Math.min(start, startedAt);
  }
  return start;
}

function early(context: RuleContext, owner: Owner, start: number): { before: number; judgement: Judgement } {
  const { policy, evidence, host } = context;
  // An earlier job of the run may have ended before the console looked, unless the gap itself was watched.
  const gapWasWatched = evidence.answers.every(
    ({ watchedSince }) => watchedSince !== null && watchedSince + policy.jobEndGraceMs < start,
  );
  const fact = `It started before ${owner.name} was given ${host} at ${context.timeOf(start)}`;
  return {
    before: start - Math.max(policy.minAgeMs, LEAST_LEAD_MS),
    judgement: gapWasWatched
      ? judgement('rogue', 'predates-allocation', fact)
      : judgement('unknown', 'unseen-history', `${fact}, but an earlier job may have ended unseen`),
  };
}

function reservedBy(context: RuleContext, owner: Owner, allocation: Allocation): Judgement {
  const { kind, id, endedAt } = allocation;
  const job = kind === 'job' ? id : null;
  if (endedAt !== null) {
    const ended = `${owner.name}'s ${kind} ${id} ended here at ${context.timeOf(endedAt)}, within the grace`;
    return judgement('reserved', 'owner-allocated', ended, job);
  }
  const held = `${owner.name} has ${kind} ${id} on ${context.host}`;
  const confines = ({ containerKind, allocations }: NodeAllocations): boolean =>
    containerKind !== null && containerKind !== 'ducc' && allocations.includes(allocation);
  if (job === null || !context.evidence.answers.some(confines)) {
    return judgement('reserved', 'owner-allocated', held, job);
  }
  const outside = `${held}, but this process runs outside the job's limits`;
  return { ...judgement('reserved', 'owner-allocated', outside, job), flags: ['outside-job-limits'] };
}

/** For an owner with no name: the doubt that it is someone whom a scheduler or the policy knows only by name. */
export function mayBeTenant(context: RuleContext, { uid }: Owner): Judgement | null {
  const allocations = context.evidence.answers.flatMap((answer) => answer.allocations);
  const tenants = [
    ...allocations.filter((allocation) => allocation.uid === null && context.isCurrent(allocation)),
    ...context.policy.reservations.filter((reservation) => isInForce(context, reservation)),
  ].map(({ user }) => user);
  const tenant = firstUnmatched(tenants, context.snapshot.userNames.values());
  return tenant === undefined ? null : mayBe(`uid ${uid}`, tenant, 'who may work here');
}

function unallocated(context: RuleContext, owner: Owner, last: Allocation | undefined): string {
  const { mode, answers } = context.evidence;
  return [
    `${owner.name} has no ${mode === 'none' ? 'reservation' : 'job'} on ${context.host}`,
    ...answers.map(({ label, requestedAt }) => `${label} was asked at ${context.timeOf(requestedAt ?? 0)}`),
    ...(last ? [`their ${last.kind} ${last.id} ended here at ${context.timeOf(last.endedAt ?? 0)}`] : []),
  ].join('; ');
}

function latestFirst(a: Allocation, b: Allocation): number {
  if (releaseOf(a) === releaseOf(b)) return Number(b.kind === 'job') - Number(a.kind === 'job');
  return releaseOf(b) - releaseOf(a);
}

export function tenancyOf(context: RuleContext, owner: Owner): Tenancy {
  const all = context.evidence.answers.flatMap(({ allocations }) => allocations);
  const owned = all.filter((allocation) => isHeldBy(allocation, owner)).sort(latestFirst);
  const [last] = owned;

  const booking = context.policy.reservations.find(
    (reservation) =>
      isHeldBy({ user: reservation.user, uid: null }, owner) && isInForce(context, reservation),
  );
  if (booking) {
    const until = booking.until === null ? '' : ` until ${formatDateTime(booking.until)}`;
    const explanation = `The policy reserves ${context.host} for ${owner.name}${until}`;
    return { held: true, reserved: judgement('reserved', 'owner-allocated', explanation), early: null };
  }

  if (last && context.isCurrent(last)) {
    const start = startOfRun(context, owned);
    return {
      held: true,
      reserved: reservedBy(context, owner, last),
      early: start === null ? null : early(context, owner, start),
    };
  }

  const doubt = owner.naming === 'nameless' ? mayBeTenant(context, owner) : null;
  if (doubt) return { held: false, unallocated: doubt, underRogue: doubt };
  const evidence = unallocated(context, owner, last);
  const job = last?.kind === 'job' ? last.id : null;
  return {
    held: false,
    unallocated: judgement('rogue', 'no-allocation', evidence, job),
    underRogue: judgement('rogue', 'rogue-parent', `It descends from a rogue, and ${evidence}`, job),
  };
}
