import type { dashboardRoutes } from '../../../shared/contract/dashboard';
import { clusterFigures, clusterView } from '../../views/dashboard-cluster';
import { mapNodes } from '../../views/dashboard-map';
import { jobDetail, jobPage } from '../../views/job-rows';
import { answeringSchedulers } from '../../views/job-usage';
import { userDetail, userRows } from '../../views/user-rows';
import type { Feature, FeatureContext } from '../feature';

export function dashboardFeature({ fleet, clock }: FeatureContext): Feature<typeof dashboardRoutes> {
  return {
    handlers: {
      'dashboard.map': () => mapNodes(fleet),
      'dashboard.figures': () => clusterFigures(fleet, answeringSchedulers(fleet)),
      'dashboard.cluster': () => clusterView(fleet),
      'dashboard.queue': ({ name }) => clusterView(fleet).queues.find((queue) => queue.name === name) ?? null,
      'dashboard.jobs': (query) => jobPage(fleet, query, clock.now()),
      'dashboard.job': ({ id }) => jobDetail(fleet, id, clock.now()),
      'dashboard.users': () => userRows(fleet),
      'dashboard.user': ({ user }) => userDetail(fleet, user),
    },
  };
}
