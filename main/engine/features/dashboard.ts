import type { dashboardRoutes } from '../../../shared/contract/dashboard';
import type { Feature, ClusterContext } from '../../cluster/context';
import { containerUsage } from '../../report/views/container-usage';
import { clusterFigures, clusterView } from '../../report/views/dashboard-cluster';
import { mapNodes } from '../../report/views/dashboard-map';
import { jobDetail, jobPage } from '../../report/views/job-rows';
import { answeringSchedulers } from '../../report/views/job-usage';
import { userDetail, userRows } from '../../report/views/user-rows';

export function dashboardFeature({ fleet, clock }: ClusterContext): Feature<typeof dashboardRoutes> {
  return {
    handlers: {
      'dashboard.map': () => mapNodes(fleet),
      'dashboard.figures': async () =>
        clusterFigures(fleet, await containerUsage(fleet), answeringSchedulers(fleet)),
      'dashboard.cluster': () => clusterView(fleet),
      'dashboard.queue': async ({ name }) =>
        (await clusterView(fleet)).queues.find((queue) => queue.name === name) ?? null,
      'dashboard.jobs': (query) => jobPage(fleet, query, clock.now()),
      'dashboard.job': ({ id }) => jobDetail(fleet, id, clock.now()),
      'dashboard.users': () => userRows(fleet),
      'dashboard.user': ({ user }) => userDetail(fleet, user),
    },
  };
}
