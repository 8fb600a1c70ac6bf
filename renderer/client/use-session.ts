import type { Session } from '../../shared/contract/session';
import { useViewedCluster } from '../state/navigation';
import { type Query, useQuery } from './use-query';
import { useRefusal } from './use-role';

export function useSession(): Query<Session> {
  return useQuery('session.get', {});
}

/** Whether the mode or the role rules out an operator's actions. True until that is known, so that none is offered too early. */
export function useReadOnly(): boolean {
  return useRefusal('reap.run') !== null;
}

/** Whether the screen covers several clusters at once. */
export function useShowsAllClusters(): boolean {
  const isSeveral = useSession().data?.clusters !== undefined;
  return useViewedCluster() === undefined && isSeveral;
}
