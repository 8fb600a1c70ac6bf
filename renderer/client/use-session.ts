import type { Session } from '../../shared/contract/session';
import { useViewedCluster } from '../state/navigation';
import { type Query, useQuery } from './use-query';

export function useSession(): Query<Session> {
  return useQuery('session.get', {});
}

/** True until the session is known, so that no action is offered too early. */
export function useReadOnly(): boolean {
  return useSession().data?.readOnly ?? true;
}

/** Whether the screen covers several clusters at once. */
export function useShowsAllClusters(): boolean {
  const isSeveral = useSession().data?.clusters !== undefined;
  return useViewedCluster() === undefined && isSeveral;
}
