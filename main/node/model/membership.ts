import { sharedByText } from '../../base/shared-text';
import { parseGids } from '../parse/proc-status';
import { countedPathsOf } from './cgroup-counters';
import { placementOf } from './placement';
import type { Membership } from './process-columns';

const sharedCgroups = sharedByText((text) => ({
  placement: placementOf(text),
  counted: countedPathsOf(text),
}));

/** From group ids, a space, and a cgroup file. One that could not be read has no text after the ids. */
export const membershipOf = sharedByText((text): Membership => {
  const divide = text.indexOf(' ');
  if (divide === -1) return { gids: parseGids(text), placement: null, counted: null };
  return { gids: parseGids(text.slice(0, divide)), ...sharedCgroups(text.slice(divide + 1)) };
});
