import type { Caps, LimitPlan } from '../../../../shared/contract/limits';
import { messageOf } from '../../../../shared/errors';
import { formatCount, plural } from '../../../../shared/format';
import { describeCaps } from '../../../../shared/limits';
import type { FleetNode } from '../../../fleet/fleet';
import type { Actions } from '../actions';
import { CAP_OF, decide, obstacleTo } from './decide';
import { ownCgroupOf, readCgroup, type Reading, RESOURCES } from './node-script';
import type { Presence } from './presence';
import { HOLDS_JOB, otherHolder, presenceOn } from './reconcile';
import type { CgroupRecord } from './records';
import type { LimitStore } from './store';

const USUAL_MIN_UID = 1000;

function coveredBy({ cgroup, uid, means }: Reading, presence: Presence): number {
  const { inOwnCgroup, loose } = presence;
  if (cgroup === ownCgroupOf(uid)) return loose.length + (presence.cgroup === cgroup ? inOwnCgroup : 0);
  return means === 'systemd' && !presence.cgroup?.endsWith(cgroup) ? 0 : inOwnCgroup;
}

/** What a limit would come to on one node. It changes nothing, and never rejects. */
export async function planLimit(
  actions: Actions,
  store: LimitStore,
  node: FleetNode,
  user: string,
  caps: Caps,
): Promise<LimitPlan> {
  const { fleet, clock } = actions.context;
  const { connection, snapshot, state, host } = node;
  const plan: LimitPlan = {
    host: host.name,
    user,
    uid: null,
    means: null,
    obstacle: null,
    notes: [],
    ...caps,
  };
  const refused = (obstacle: string): LimitPlan => ({ ...plan, obstacle, notes: [] });
  if (state !== 'live' || !connection || !snapshot) return refused(`${host.name} is ${state}`);
  if (snapshot.facts.source === 'ps') return refused('the node has no cgroups');
  if (snapshot.facts.partlyVisible !== null)
    return refused(`a job in the user's slice could not be seen: ${snapshot.facts.partlyVisible}`);
  try {
    const presence = await presenceOn(actions, node, user);
    const recordOf = (uid: number | null): CgroupRecord | undefined =>
      uid === null ? undefined : store.on('cgroup', node, uid)[0]?.value;
    const subject = {
      user,
      uid: presence.uid,
      cgroup: recordOf(presence.uid)?.cgroup,
      candidate: presence.cgroup,
      probes: true,
    };
    const reading = await readCgroup(connection, subject);
    if (!reading) return refused(`${host.name} has no user ${user}`);
    const { uid, means, lacks } = reading;
    const record = recordOf(uid);
    Object.assign(plan, { uid, means, user: presence.name ?? user });
    if (uid === snapshot.facts.loginUid) return refused('it is the account that Rackwarden logs in with');
    const minUid = fleet.policy.minUid ?? snapshot.facts.minUid ?? USUAL_MIN_UID;
    if (uid === 0 || uid < minUid || fleet.policy.serviceUsers.has(plan.user))
      return refused('it is a system account');
    if (lacks !== null) return refused(`only renice is possible: ${lacks}`);
    const obstacle = presence.holdsJob ? HOLDS_JOB : otherHolder(reading, record?.id);
    if (obstacle !== null) return refused(obstacle);
    const covered = coveredBy(reading, presence);
    if (covered === 0 && presence.count > 0)
      return {
        ...refused(`only renice is possible: the user's processes are not in a cgroup of their own`),
        means: 'renice',
      };

    const asked = RESOURCES.filter((resource) => caps[CAP_OF[resource]] !== null);
    for (const resource of asked) {
      const { after, note } = decide(resource, reading, record?.holds[resource], caps[CAP_OF[resource]]);
      if (note !== null) plan.notes.push(note);
      if (obstacleTo(resource, reading) !== null) plan[CAP_OF[resource]] = null;
      else if (after) plan[CAP_OF[resource]] = after.written[0] ?? null;
    }
    if (asked.length > 0 && (plan.cpuPercent ?? plan.memoryBytes) === null)
      return refused(plan.notes.join('; '));
    if (covered < presence.count)
      plan.notes.push(
        `${formatCount(presence.count - covered)} of the user's ${plural(presence.count, 'process')} are in other cgroups, and are not limited`,
      );
    if (presence.isExempt) plan.notes.push('it also slows processes that the policy exempts');
    for (const { value } of store.on('limit', node, uid).filter((each) => each.value.until > clock.now()))
      plan.notes.push(
        `${value.operator} has set ${describeCaps(value)}; ${value.automatic ? 'the stricter holds' : 'this replaces it'}`,
      );
    return plan;
  } catch (error) {
    return refused(`${host.name} could not be asked: ${messageOf(error)}`);
  }
}
