import { memoised } from '../../base/memoise';
import type { Protection } from '../../rules/gate';
import type { Actions } from './actions';
import type { StoredWarning } from './state';

const UNREACHED: Protection = {
  kind: 'unreached',
  key: 'unreached',
  why: 'its rule must reach the owner, and neither a terminal nor a notice did in the first half of the warning',
};

/** What protects a tree if any of it was warned by a rule with `mustReach`, until that warning is known to have arrived. */
export function unreachedOf<Member>(
  { outbox }: Pick<Actions, 'outbox'>,
  warningsOf: (member: Member) => readonly StoredWarning[],
): (members: readonly Member[]) => Protection[] {
  const isUnreached = memoised(
    (warning: StoredWarning) => warning.reachBy !== undefined && !outbox.hasReached(warning, warning.reachBy),
  );
  return (members) => (members.some((member) => warningsOf(member).some(isUnreached)) ? [UNREACHED] : []);
}
