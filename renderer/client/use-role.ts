import { aRole, isAtLeast } from '../../shared/access';
import { type RouteName, routes } from '../../shared/contract';
import { leastRoleFor } from '../../shared/contract/roles';
import type { Session } from '../../shared/contract/session';
import { viewedCluster } from '../state/navigation';
import { forCluster } from './bridge';
import { queryClient } from './query-client';
import { useQuery } from './use-query';

export const READ_ONLY = 'This console is read-only.';

/** The engine's gate, asked ahead. `cluster` is a row's, where several are on show. */
function refusalIn(session: Session | undefined, route: RouteName, cluster?: string): string | null {
  if (!session || (session.readOnly && routes[route].effect === 'action')) return READ_ONLY;
  if (!session.access) return null;
  const { role: onShow, roles } = session.access;
  const role = (cluster === undefined ? undefined : roles[cluster]) ?? onShow;
  const least = leastRoleFor(route);
  return isAtLeast(role, least) ? null : `This takes ${aRole(least)}, and you are ${aRole(role)} here.`;
}

/** Why the engine would refuse the route, or null. It refuses until the session is known. */
export function useRefusal(route: RouteName, cluster?: string): string | null {
  return refusalIn(useQuery('session.get', {}).data, route, cluster);
}

/** The same outside a component, by the session that is on show. */
export function refusalNow(route: RouteName, cluster?: string): string | null {
  const key = ['session.get', forCluster(viewedCluster(), 'session.get', {})];
  const session = queryClient.getQueryData<{ data?: Session }>(key)?.data;
  return session ? refusalIn(session, route, cluster) : null;
}
