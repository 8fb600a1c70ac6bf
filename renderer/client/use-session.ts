import type { Session } from '../../shared/contract/session';
import { type Query, useQuery } from './use-query';

export function useSession(): Query<Session> {
  return useQuery('session.get', {});
}
