import type { z } from 'zod';
import type { routes } from '../../shared/contract';
import type { attachRoutes, desktopRoutes } from '../../shared/contract/desktop';
import type { OutputOf } from '../../shared/contract/route';
import type { WithCluster } from '../../shared/in-cluster';

/** All that the page can ask: the engine's contract, and what the desktop app adds to it. */
type Routes = typeof routes & typeof desktopRoutes & typeof attachRoutes;

export type RouteName = keyof Routes;
export type Input<Name extends RouteName> = WithCluster<z.input<Routes[Name]['input']>>;
export type Output<Name extends RouteName> = OutputOf<Routes[Name]>;
