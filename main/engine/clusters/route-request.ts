import { isAtLeast } from '../../../shared/access';
import { type ClusterRouteName, routes } from '../../../shared/contract';
import { leastRoleFor } from '../../../shared/contract/roles';
import type { Caller, Reply } from '../../../shared/contract/route';
import { InputError } from '../../../shared/errors';
import { splitQualified } from '../../../shared/in-cluster';
import { handle } from '../dispatch';
import { FanOut, memberCalled } from './fan-out';
import type { GuardedMember } from './guarded-member';
import { isCalled, nameOf } from './member';
import { mergedActions } from './merged-actions';
import { mergedOwn } from './merged-own';
import { mergedViews } from './merged-views';

export interface OpenClusters {
  members: readonly GuardedMember[];
  /** Whether all of the site file's are open, even if that is one. */
  isAll: boolean;
}

const ID_KEYS = new Set(['id', 'ids', 'despitePolicy', 'selection']);

export function defaultOf<Each extends Pick<GuardedMember, 'saved'>>(
  members: readonly Each[],
): Each | undefined {
  return members.find(({ saved }) => saved.site?.isDefault) ?? members[0];
}

/** An id that a reply over several clusters gave also works in a request to its own. */
function untagged(member: GuardedMember, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => untagged(member, item));
  if (typeof value === 'object' && value !== null)
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, ID_KEYS.has(key) ? untagged(member, item) : item]),
    );
  const { cluster, id } = typeof value === 'string' ? splitQualified(value) : {};
  return cluster !== undefined && isCalled(member, cluster) ? id : value;
}

/** The cluster that a request names, if any, and the rest of it. Throws an `InputError` for one that is not open. */
export function chosenMember(
  { members, isAll }: OpenClusters,
  name: string,
  input: unknown,
): { member: GuardedMember | null; input: unknown } {
  if (typeof input !== 'object' || input === null || !('cluster' in input)) return { member: null, input };
  const { cluster, ...rest } = input;
  if (cluster === undefined) return { member: null, input: rest };
  if (typeof cluster !== 'string') throw new InputError("cluster: expected a cluster's name");
  if (name !== 'audit.query') return { member: memberCalled(members, cluster), input: rest };
  // Here it also picks the entries of a cluster that is not open.
  const member = members.find((each) => isCalled(each, cluster));
  if (member?.saved.spec.targets.kind === 'service') return { member, input: rest };
  return member && isAll
    ? { member, input: { ...rest, cluster: member.saved.name } }
    : { member: null, input };
}

/** Takes a request to the cluster that it is for, or to all. `caller` is what they are at best; each cluster decides for itself. */
export function routeRequest(
  open: OpenClusters,
  name: ClusterRouteName,
  given: unknown,
  caller: Caller,
): Promise<Reply<unknown>> {
  const { isAll } = open;
  // An action is never narrowed in silence: each cluster in sight says that it refuses.
  const least = leastRoleFor(name);
  const enough = routes[name].effect === 'action' && least !== 'owner' ? 'viewer' : least;
  const members = open.members.filter((member) => isAtLeast(member.caller.role, enough));
  const { member: chosen, input } = chosenMember(open, name, given);
  if (!chosen && isAll) {
    const all = new FanOut(members);
    const merged = { ...mergedViews(all), ...mergedActions(all), ...mergedOwn(all) };
    if (merged[name])
      return handle(merged, name, input, caller).then((reply) =>
        reply.ok && routes[name].effect === 'query' ? { ...reply, coverage: all.coverage } : reply,
      );
    if (routes[name].effect === 'action' && members.length > 1)
      throw new InputError(`${name} acts on one cluster; name one of ${members.map(nameOf).join(', ')}`);
  }
  const member = chosen ?? defaultOf(members);
  return member ? member.dispatch(name, untagged(member, input)) : handle({}, name, input, caller);
}
