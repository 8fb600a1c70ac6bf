import type { Policy } from '../config/policy/policy';
import type { NodeSnapshot, Process } from '../node/model/snapshot';

export interface Owner {
  /** The process's own uid where a subordinate uid's owner is known only by name. */
  uid: number;
  /** The uid in digits where it has no name. */
  name: string;
  naming: 'named' | 'nameless' | 'pending';
  /** False where `uid` stands in for one that is not known. */
  uidIsOwn: boolean;
}

export function accountOf({ userNames }: NodeSnapshot, uid: number): Owner {
  const name = userNames.get(uid);
  const naming = name === undefined ? 'pending' : name === null ? 'nameless' : 'named';
  return { uid, name: name ?? String(uid), naming, uidIsOwn: true };
}

/**
 * A subordinate uid counts as its owner's. Directory services often hand out uids in the same ranges,
 * so only a uid that is known to have no name is taken for one.
 */
export function ownerOf(snapshot: NodeSnapshot, uid: number): Owner {
  const account = accountOf(snapshot, uid);
  if (account.naming !== 'nameless') return account;
  const range = snapshot.facts.subordinateUids.find(
    ({ first, count }) => uid >= first && uid < first + count,
  );
  if (!range) return account;
  if (/^\d+$/.test(range.owner)) return accountOf(snapshot, Number(range.owner));
  const known = [...snapshot.userNames].find(([, name]) => name === range.owner);
  return { uid: known?.[0] ?? uid, name: range.owner, naming: 'named', uidIsOwn: known !== undefined };
}

/** Whether the owner is only inferred from a uid that has no name. */
export function isInferred({ uid }: Process, owner: Owner): boolean {
  return owner.uid !== uid || !owner.uidIsOwn;
}

/**
 * Makes a look-up for one frame, which gives the same object for the same owner. A uid in a subordinate range
 * stays its own if it has a login of its own, or if `isAccount` knows it for a person's.
 */
export function ownersIn(
  snapshot: NodeSnapshot,
  isAccount: (uid: number) => boolean = () => false,
): (process: Process) => Owner | null {
  const owners = new Map<number, Owner>();
  const loggedIn = new Map<number, Owner>();
  const lookUp = (uid: number): Owner => {
    let owner = owners.get(uid);
    if (!owner) {
      owner = ownerOf(snapshot, uid);
      if ((owner.uid !== uid || !owner.uidIsOwn) && isAccount(uid)) owner = accountOf(snapshot, uid);
      if (owner.uid !== uid) owner = owners.get(owner.uid) ?? owner;
      owners.set(uid, owner).set(owner.uid, owner);
    }
    return owner;
  };
  return (process) => {
    const { uid, container } = process;
    if (uid === null) return null;
    const owner = lookUp(uid);
    if (container?.ownerUid === uid && isInferred(process, owner)) {
      const account = loggedIn.get(uid) ?? accountOf(snapshot, uid);
      loggedIn.set(uid, account);
      return account;
    }
    // Subordinate uids may come from a directory and not /etc/subuid; a rootless container still shows its owner.
    const starter = container?.kind === 'user' ? null : (container?.ownerUid ?? null);
    return starter !== null && (owner.naming === 'nameless' || !owner.uidIsOwn) ? lookUp(starter) : owner;
  };
}

export function isListed(owner: Owner, users: ReadonlySet<string>): boolean {
  return users.has(owner.name) || users.has(String(owner.uid));
}

/** The users that a node is asked for by name once it has a nameless uid: one that it knows is not that uid. */
export function usersNamedIn({ exempt, reservations, schedulerUsers, serviceUsers }: Policy): string[] {
  return [...exempt.users, ...schedulerUsers, ...serviceUsers, ...reservations.map(({ user }) => user)];
}
