import type { JobSource } from '../../act/enforce/job-rules';
import type { ClusterContext } from '../../cluster/context';
import { jobPage } from '../../report/views/job-rows';

/** What the Jobs screen lists as flagged, for the rules. */
export function flaggedJobsOf({ fleet, clock }: ClusterContext): JobSource {
  const query = {
    set: 'flagged',
    filter: '',
    sort: 'flags',
    descending: true,
    offset: 0,
    limit: Infinity,
  } as const;
  return async () => (await jobPage(fleet, query, clock.now())).rows;
}
