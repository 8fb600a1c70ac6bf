import type { Role } from '../access';
import { type RouteName, routes } from '.';

/** The least role for each route that differs from what its effect gives it. */
const LEAST_ROLES: Partial<Record<RouteName, Role>> = {
  'session.get': 'owner',
  'own.get': 'owner',
  'own.past': 'owner',
  'own.end': 'owner',
  'own.askForTime': 'owner',

  // It shows lines of the file as they are, and matches whole command lines, secrets and all.
  'policy.preview': 'admin',

  'fleet.reconnect': 'operator',
  'reap.run': 'operator',
  'reap.await': 'operator',
  'reap.lookUp': 'operator',
  'epilog.run': 'operator',
  'notices.test': 'operator',
  'notices.retry': 'operator',
  'limits.plan': 'operator',
  'limits.set': 'operator',
  'limits.lift': 'operator',
  'limits.forgive': 'operator',
  'limits.reconcile': 'operator',
  'nodes.drain': 'operator',
  'nodes.resume': 'operator',
  'rogues.snooze': 'operator',
  'rogues.unsnooze': 'operator',
  'timeRequests.answer': 'operator',
  'enforcement.resetBreaker': 'operator',
  'enforcement.cancelWarning': 'operator',
  'enforcement.endReprieve': 'operator',
  'enforcement.startMaintenance': 'operator',
  'enforcement.endMaintenance': 'operator',
};

/** A route that nobody has thought about is closed to owners, and only an admin changes anything through it. */
export function leastRoleFor(name: RouteName): Role {
  return LEAST_ROLES[name] ?? (routes[name].effect === 'query' ? 'viewer' : 'admin');
}
