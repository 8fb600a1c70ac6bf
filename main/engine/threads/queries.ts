import { loginUseQuery } from '../../act/enforce/limits/login-use';
import { presenceQuery } from '../../act/enforce/limits/presence';
import { flaggedWorkQuery } from '../../act/enforce/flagged-work';
import { stoppedQuery } from '../../act/enforce/pauses';
import { talliesQuery } from '../../cluster/policy-check/tally-entries';
import { outsideJobsQuery } from '../../fleet/outside-jobs';
import { searchQuery } from '../../fleet/search/search';
import type { ShardQuery } from '../../fleet/shard-query';
import { examineQuery } from '../../report/doctor/examine-fleet';
import { takeHistoryQuery, untakenHistoryQuery } from '../../report/history/node-recorder';
import { leftoversWorkQuery } from '../../report/leftovers/work-on-nodes';
import { allowanceMatchesQuery } from '../../report/views/allowance-matches';
import { jobContainersQuery, usageQuery } from '../../report/views/container-usage';
import { outsideUsageQuery } from '../../report/views/outside-usage';
import { processDetailQuery } from '../../report/views/process-detail';
import { processListQuery } from '../../report/views/process-list';
import { processRowsQuery } from '../../report/views/process-rows';
import { userOnNodesQuery, usersQuery } from '../../report/views/process-users';
import { containersQuery } from '../../report/views/recent-points';
import { verdictChangesQuery } from '../../report/views/verdict-changes';

/** All that a shard can be asked. */
export const SHARD_QUERIES: readonly ShardQuery<never, unknown>[] = [
  allowanceMatchesQuery,
  containersQuery,
  examineQuery,
  flaggedWorkQuery,
  jobContainersQuery,
  leftoversWorkQuery,
  loginUseQuery,
  outsideJobsQuery,
  outsideUsageQuery,
  presenceQuery,
  processDetailQuery,
  processListQuery,
  processRowsQuery,
  searchQuery,
  stoppedQuery,
  takeHistoryQuery,
  talliesQuery,
  untakenHistoryQuery,
  usageQuery,
  userOnNodesQuery,
  usersQuery,
  verdictChangesQuery,
];
