import type { Judgement } from '../../shared/verdict';
import { memoised } from '../base/memoise';
import { inherited, parentOf } from '../node/model/ancestry';
import type { Process } from '../node/model/snapshot';
import { exemptCommandOf } from './exempt-commands';
import { isListed, type Owner } from './owners';
import { judgement, type RuleContext } from './rule-context';

/** Rule 2. */
export function exemptionsIn({
  policy,
  snapshot,
}: RuleContext): (process: Process, owner: Owner | null) => Judgement | null {
  const { exempt } = policy;
  const exemption = memoised((what: string) => judgement('exempt', 'policy', `The policy exempts ${what}`));
  const byOwner = memoised((owner: Owner) => {
    if (isListed(owner, exempt.users)) return exemption(`the user ${owner.name}`);
    const isSelf = exempt.self && owner.uid === snapshot.facts.loginUid;
    return isSelf ? exemption(`${owner.name}, the account that the console logs in with`) : null;
  });
  const byGroup = memoised((gid: number) => {
    const name = snapshot.groupNames.get(gid) ?? String(gid);
    return exempt.groups.has(name) || exempt.groups.has(String(gid)) ? exemption(`the group ${name}`) : null;
  });
  const coversChildren = exempt.commands.some(({ children }) => children);
  const byAncestor = inherited(snapshot.processes, (process) => {
    // All that has lost its parent descends from init.
    const match = process.pid === 1 ? null : exemptCommandOf(policy, process);
    return match?.children ? exemption(`${match.phrase}, with its children`) : null;
  });

  return (process, owner) => {
    const owned = owner && byOwner(owner);
    if (owned) return owned;
    const gid = exempt.groups.size > 0 ? process.gids.find(byGroup) : undefined;
    if (gid !== undefined) return byGroup(gid);
    const match = exemptCommandOf(policy, process);
    if (match) return exemption(match.phrase);
    return coversChildren ? byAncestor(parentOf(snapshot.processes, process)) : null;
  };
}
