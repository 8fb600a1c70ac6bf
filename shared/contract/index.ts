import type { z } from 'zod';
import type { WithCluster } from '../in-cluster';
import { dashboardRoutes } from './dashboard';
import { doctorRoutes } from './doctor';
import { enforcementRoutes } from './enforcement';
import { epilogRoutes } from './epilog';
import { fleetRoutes } from './fleet';
import { historyRoutes } from './history';
import { leftoversRoutes } from './leftovers';
import { limitsRoutes } from './limits';
import { ownRoutes } from './own';
import { noticesRoutes } from './notices';
import { policyRoutes } from './policy';
import { processesRoutes } from './processes';
import { reapRoutes } from './reap';
import { roguesRoutes } from './rogues';
import type { OutputOf, Reply } from './route';
import { sessionRoutes } from './session';

/** The routes that need an open cluster. */
export const clusterRoutes = {
  ...dashboardRoutes,
  ...doctorRoutes,
  ...enforcementRoutes,
  ...epilogRoutes,
  ...fleetRoutes,
  ...historyRoutes,
  ...leftoversRoutes,
  ...limitsRoutes,
  ...ownRoutes,
  ...noticesRoutes,
  ...policyRoutes,
  ...processesRoutes,
  ...reapRoutes,
  ...roguesRoutes,
};

export const routes = { ...sessionRoutes, ...clusterRoutes };

export type ClusterRouteName = keyof typeof clusterRoutes;
export type RouteName = keyof typeof routes;
export type Input<Name extends RouteName> = WithCluster<z.input<(typeof routes)[Name]['input']>>;
/** As a handler gets it. */
export type Parsed<Name extends RouteName> = z.output<(typeof routes)[Name]['input']>;
export type Output<Name extends RouteName> = OutputOf<(typeof routes)[Name]>;

/**
 * The whole contract, the same over IPC, HTTP and in process; inputs and outputs are plain JSON.
 * A live view asks again once it has its last reply, so a slow consumer never builds a queue.
 */
export type Call = <Name extends RouteName>(name: Name, input: Input<Name>) => Promise<Reply<Output<Name>>>;
