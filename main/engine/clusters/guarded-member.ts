import {
  aRole,
  type Grant,
  highestOf,
  type Identity,
  isAtLeast,
  lowerOf,
  type Role,
} from '../../../shared/access';
import { type ClusterRouteName, type Output, type RouteName, routes } from '../../../shared/contract';
import { leastRoleFor } from '../../../shared/contract/roles';
import type { Caller, Reply } from '../../../shared/contract/route';
import { refusal } from '../dispatch';
import { isCalled, type Member, nameOf } from './member';

/** A cluster as one caller may use it. Requests reach a `Member` through this alone. */
export interface GuardedMember extends Pick<Member, 'saved' | 'describe'> {
  readonly caller: Caller;
  /** Notes in the audit log that an action was turned away. */
  refused(name: RouteName, input: unknown): void;
  /** Never rejects. */
  dispatch(name: ClusterRouteName, input: unknown): Promise<Reply<unknown>>;
}

export function roleRefusal(name: string, least: Role, role: Role, cluster?: string): Reply<never> {
  const where = cluster === undefined ? '' : ` of ${cluster}`;
  return refusal('forbidden', `${name} needs the role ${least}, and you are ${aRole(role)}${where}`);
}

export function noRole({ signedIn, operator }: Identity): Reply<never> {
  return refusal(
    'forbidden',
    `${signedIn?.name ?? operator} has no role here. An admin gives roles in the site file.`,
  );
}

/** The role that the identity has on every cluster, open here or not. */
export function roleOnAllOf({ grants }: Identity): Role | null {
  return highestOf(grants.map(({ role, clusters }) => (clusters ? null : role)));
}

/** With the highest role that it has on any cluster; null if it has none. */
export function callerAtBest(identity: Identity, members: readonly GuardedMember[]): Caller | null {
  const role = highestOf([roleOnAllOf(identity), ...members.map(({ caller }) => caller.role)]);
  return role && { operator: identity.operator, role, user: null };
}

/** The clusters on which the identity has a role. To it, no other exists. */
export function guardedMembers(members: readonly Member[], identity: Identity): GuardedMember[] {
  return members.flatMap((member) => {
    const covers = ({ clusters }: Grant): boolean => clusters?.some((name) => isCalled(member, name)) ?? true;
    const grants = identity.grants.filter(covers);
    const granted = highestOf(grants.map((grant) => grant.role));
    if (granted === null) return [];
    const { highestRole = 'admin' } = member;
    const role = lowerOf(granted, highestRole);
    const user =
      grants.some((grant) => grant.role === 'owner') && isAtLeast(highestRole, 'operator')
        ? (identity.user ?? null)
        : null;
    const roleOnAll = roleOnAllOf(identity);
    const caller = { operator: identity.operator, role, user };
    return {
      saved: member.saved,
      caller,
      describe: () => member.describe(),
      refused: (name, input) => noteRefusal({ member, caller }, name, input),
      dispatch: (name, input) => decide({ member, caller, roleOnAll }, name, input),
    };
  });
}

interface Standing {
  member: Member;
  caller: Caller;
  /** What the caller is on every cluster, open here or not. */
  roleOnAll: Role | null;
}

/** An owner is anyone who can sign in, and must not be able to fill the log. */
function noteRefusal({ member, caller }: Omit<Standing, 'roleOnAll'>, name: RouteName, input: unknown): void {
  if (routes[name].effect === 'action' && caller.role !== 'owner') member.refused?.(name, input, caller);
}

/** Where roles are decided: once for each request and cluster. */
async function decide(standing: Standing, name: ClusterRouteName, input: unknown): Promise<Reply<unknown>> {
  const { member, caller, roleOnAll } = standing;
  const least = leastRoleFor(name);
  if (!isAtLeast(caller.role, least)) {
    noteRefusal(standing, name, input);
    return roleRefusal(name, least, caller.role, nameOf(member));
  }
  if (least === 'owner' && caller.user === null)
    return refusal(
      'forbidden',
      `${name} is for a person who has signed in, where ${nameOf(member)} is open to owners`,
    );
  const reply = await (isAtLeast(roleOnAll, least)
    ? member.dispatch(name, input, caller)
    : withinCluster({ ...standing, caller: { ...caller, onlyThisCluster: true } }, name, input));
  // A fault may name a file, a node or someone's process.
  if (!reply.ok && caller.role === 'owner' && (reply.code === 'failed' || reply.code === 'unavailable'))
    return refusal(reply.code, `${nameOf(member)} cannot answer now. Try again, or ask the help desk.`);
  return reply;
}

/** Clusters share the data folder's audit log and warnings, which these routes would otherwise reach whole. */
async function withinCluster(
  { member, caller }: Standing,
  name: ClusterRouteName,
  input: unknown,
): Promise<Reply<unknown>> {
  const given = (input ?? {}) as { cluster?: unknown; requestId?: unknown; ids?: unknown };
  const elsewhere = refusal('forbidden', `Your role is for ${nameOf(member)}, and that is not known there`);
  if (name === 'audit.query') {
    if (typeof given.cluster === 'string' && !isCalled(member, given.cluster)) return elsewhere;
    return member.dispatch(name, { ...given, cluster: member.saved.name }, caller);
  }
  if (name.startsWith('reap.') && typeof given.requestId === 'string') {
    const query = { requestId: given.requestId, limit: 1 };
    const [anywhere, here] = await Promise.all(
      [query, { ...query, cluster: member.saved.name }].map(async (each) => {
        const reply = await member.dispatch('audit.query', each, caller);
        return reply.ok && (reply.value as Output<'audit.query'>).entries.length > 0;
      }),
    );
    if (anywhere && !here) return elsewhere;
  }
  if (name === 'enforcement.cancelWarning' && (given.requestId ?? given.ids) !== undefined) {
    const status = await member.dispatch('enforcement.status', {}, caller);
    if (!status.ok) return status;
    const { warnings } = status.value as Output<'enforcement.status'>;
    const here = warnings.filter(({ requestId }) => requestId === (given.requestId ?? requestId));
    const asked = new Set(Array.isArray(given.ids) ? given.ids : here.map(({ processId }) => processId));
    const ids = here.map(({ processId }) => processId).filter((id) => asked.has(id));
    if (ids.length === 0) return refusal('bad-input', `no such warning is pending on ${nameOf(member)}`);
    return member.dispatch(name, given.ids === undefined ? input : { ...given, ids }, caller);
  }
  return member.dispatch(name, input, caller);
}
