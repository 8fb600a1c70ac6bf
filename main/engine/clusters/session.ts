import { highestOf, type Identity, isAtLeast, type Role } from '../../../shared/access';
import {
  CONTRACT_VERSION,
  type Notice,
  type SavedCluster,
  type Session,
  type SessionAccess,
} from '../../../shared/contract/session';
import { type GuardedMember, roleOnAllOf } from './guarded-member';
import { isCalled, nameOf } from './member';
import { defaultOf, type OpenClusters } from './route-request';

/** What the engine has of its own, apart from its clusters. */
type EngineState = Pick<Session, 'saved' | 'readOnly' | 'fixedCluster' | 'prompts' | 'notices'>;

/** The key keeps its start, which says what kind of problem it is. */
export function withName({ key, message }: Notice, saved: SavedCluster): Notice {
  return { key: `${key} in ${nameOf({ saved })}`, message: `${nameOf({ saved })}: ${message}` };
}

/** An owner learns a cluster's name, and nothing of its files, nodes or problems. */
function describeTo(member: GuardedMember): ReturnType<GuardedMember['describe']> {
  const whole = member.describe();
  if (member.caller.role !== 'owner') return whole;
  const { id, name, simulated } = whole.cluster;
  const spec = { name: nameOf(member), targets: { kind: 'local' } } as const;
  return { cluster: { id, name, simulated, spec, policyFile: '' }, readOnly: whole.readOnly, notices: [] };
}

function accessOf(identity: Identity, members: readonly GuardedMember[], role: Role): SessionAccess {
  return {
    signedIn: identity.signedIn ?? null,
    role,
    roles: Object.fromEntries(members.map((member) => [nameOf(member), member.caller.role])),
    ownOn: members.filter(({ caller }) => caller.user !== null).map(nameOf),
  };
}

/** As much of the session as the identity may know. `name` is the cluster that is on show, if any. */
export function sessionOf(
  engine: EngineState,
  { members, isAll }: OpenClusters,
  identity: Identity,
  name: string | undefined,
): Session {
  const roleOnAll = roleOnAllOf(identity);
  const roles = members.map(({ caller }) => caller.role);
  // A window learns from the reply that the cluster which it asks about has gone.
  const chosen = members.find((member) => name !== undefined && isCalled(member, name));
  const first =
    chosen ?? defaultOf(members.filter(({ caller }) => caller.role !== 'owner')) ?? defaultOf(members);
  const shown = first && describeTo(first);
  const isWhole = isAll && !chosen;
  const ofClusters = isWhole
    ? members.flatMap((member) => describeTo(member).notices.map((notice) => withName(notice, member.saved)))
    : (shown?.notices ?? []);
  const mayAnswer = (cluster: string | undefined): boolean =>
    roleOnAll === 'admin' ||
    members.some(({ saved, caller }) => saved.id === cluster && caller.role === 'admin');
  const seesSite = isAtLeast(roleOnAll, 'viewer');
  const isPlain = !identity.signedIn && roleOnAll === 'admin' && roles.every((role) => role === 'admin');
  const role = chosen?.caller.role ?? highestOf(roles) ?? roleOnAll ?? 'owner';
  return {
    contractVersion: CONTRACT_VERSION,
    cluster: shown?.cluster ?? null,
    ...(isAll && { clusters: members.map(nameOf) }),
    saved: seesSite ? engine.saved : [],
    readOnly: engine.readOnly || (!isWhole && shown?.readOnly === true),
    ...(!isPlain && { access: accessOf(identity, members, role) }),
    fixedCluster: engine.fixedCluster,
    prompts: engine.prompts.filter(({ cluster }) => mayAnswer(cluster)),
    notices: [...ofClusters, ...(seesSite ? engine.notices : [])],
  };
}
