import type { ownRoutes } from '../../../shared/contract/own';
import type { HandlersOf } from '../../../shared/contract/route';
import type { FanOut } from './fan-out';
import type { GuardedMember } from './guarded-member';

const whereOwner = ({ caller }: GuardedMember): object | null => (caller.user === null ? null : {});

/** An owner's view of all clusters. What acts on a row names that row's cluster. */
export function mergedOwn(all: FanOut): Partial<HandlersOf<typeof ownRoutes>> {
  const ofRequests: Partial<HandlersOf<typeof ownRoutes>> = {
    'timeRequests.list': async () =>
      (await all.read('timeRequests.list', () => ({})))
        .flatMap(({ value }) => value)
        .sort((a, b) => a.at - b.at),
  };
  const user = all.members.find(whereOwner)?.caller.user;
  // The default cluster then says why not.
  if (!user) return ofRequests;
  return {
    ...ofRequests,
    'own.get': async () => {
      const views = (await all.read('own.get', whereOwner)).map(({ value }) => value);
      return {
        user,
        rogues: views.flatMap(({ rogues }) => rogues),
        warnings: views.flatMap(({ warnings }) => warnings),
        limits: views.flatMap(({ limits }) => limits),
        processes: views.flatMap(({ processes }) => processes),
        processCount: views.reduce((sum, { processCount }) => sum + processCount, 0),
      };
    },
    'own.past': async () => {
      const pasts = (await all.read('own.past', whereOwner)).map(({ value }) => value);
      return {
        rogues: pasts.flatMap(({ rogues }) => rogues).sort((a, b) => b.firstSeenAt - a.firstSeenAt),
        actions: pasts.flatMap(({ actions }) => actions).sort((a, b) => b.at - a.at),
      };
    },
  };
}
