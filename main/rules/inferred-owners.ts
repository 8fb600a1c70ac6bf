import type { Judgement } from '../../shared/verdict';
import { memoised } from '../base/memoise';
import type { Process } from '../node/model/snapshot';
import type { NamelessIds } from './nameless';
import { accountOf, isInferred, usersNamedIn, type Owner } from './owners';
import { judgement, type RuleContext } from './rule-context';
import { mayBeTenant } from './tenancy';

/**
 * A nameless uid counts as the owner's of its subordinate range or rootless container. It may still be a person
 * whom the directory has lost, and it shows neither the owner's uid nor the owner's groups. This gives those doubts.
 */
export function inferredOwnerDoubtsIn(
  context: RuleContext,
  nameless: NamelessIds,
): (process: Process, owner: Owner) => Judgement | null {
  const { policy, snapshot } = context;

  const aboutUid = memoised((uid: number) => {
    const account = accountOf(snapshot, uid);
    return (
      nameless.exemptUser(account) ??
      nameless.serviceUser(account) ??
      nameless.schedulerUser(account) ??
      mayBeTenant(context, account)
    );
  });

  const aboutOwner = memoised(({ uid, name, uidIsOwn }: Owner) => {
    const doubt = (why: string): Judgement =>
      judgement('unknown', 'unreadable', `It runs under a subordinate uid of ${name}, ${why}`);
    if (!uidIsOwn) {
      const listed = usersNamedIn(policy).find(
        (user) => /^\d+$/.test(user) && !snapshot.userNames.get(Number(user)),
      );
      if (listed !== undefined) return doubt(`who may be the policy's uid ${listed}`);
    }
    const { groups } = policy.exempt;
    if (groups.size === 0) return null;
    const own = uidIsOwn ? [...snapshot.processes.values()].filter((process) => process.uid === uid) : [];
    if (own.length === 0) return doubt('whose groups are not known, while the policy exempts some');
    const isExempt = (gid: number): boolean =>
      groups.has(String(gid)) || groups.has(snapshot.groupNames.get(gid) ?? '');
    return own.some(({ gids }) => gids.some(isExempt))
      ? doubt('who is in a group that the policy exempts')
      : null;
  });

  return (process, owner) =>
    process.uid !== null && isInferred(process, owner) ? (aboutUid(process.uid) ?? aboutOwner(owner)) : null;
}
