import type { ReactElement } from 'react';
import type { JobDetail } from '../../../shared/contract/dashboard';
import {
  formatBytes,
  formatCount,
  formatDateTime,
  formatDecimal,
  formatDuration,
  plural,
  printable,
} from '../../../shared/format';
import { arrayOf } from '../../../shared/scheduler';
import { useQuery } from '../../client/use-query';
import { navigate } from '../../state/navigation';
import { Link } from '../../ui/button';
import { Page, Panel } from '../../ui/panel';
import { Facts, Stat, StatRow } from '../../ui/stat';
import { Callout, Loaded } from '../../ui/states';
import { TrackButton } from '../dashboard/track-button';
import { LiveCharts } from '../history/live-charts';
import { RangePicker } from '../history/range-picker';
import { resourceCharts } from '../history/resource-charts';
import { JobContainers } from './job-containers';
import { FLAGS } from './job-flags';

const CHARTS = resourceCharts('allocated', 'used');

function Usage({ job }: { job: JobDetail }): ReactElement {
  const { cores, memoryBytes } = job.allocated;
  const warnIf = (...flags: JobDetail['flags']): 'warning' | undefined =>
    flags.some((flag) => job.flags.includes(flag)) ? 'warning' : undefined;
  return (
    <StatRow>
      <Stat
        label="Cores used"
        value={formatDecimal(job.usedCores)}
        hint={`of ${formatCount(cores)}`}
        tone={warnIf('idle', 'over-cores')}
      />
      <Stat
        label="Memory used"
        value={formatBytes(job.usedBytes)}
        hint={`of ${formatBytes(memoryBytes)}`}
        tone={warnIf('over-memory')}
      />
      <Stat
        label="Time"
        value={formatDuration(job.elapsedSeconds)}
        hint={job.timeLimitSeconds === null ? 'no limit' : `of ${formatDuration(job.timeLimitSeconds)}`}
        tone={warnIf('over-time')}
      />
      <Stat label="Throttled" value={formatDuration(job.throttledSeconds)} tone={warnIf('throttled')} />
      <Stat label="OOM kills" value={formatCount(job.oomKills)} tone={warnIf('oom-kills')} />
      <Stat label="Swap" value={formatBytes(job.swapBytes)} tone={warnIf('swapping')} />
      <Stat label="Major faults" value={formatCount(job.majorFaults)} />
    </StatRow>
  );
}

function Job({ job }: { job: JobDetail }): ReactElement {
  const [gravest] = job.flags;
  const facts = {
    User: <Link onClick={() => navigate('users', job.user)}>{job.user}</Link>,
    Queue: job.queue,
    State: job.state,
    Nodes: job.hosts,
    GPUs: job.allocated.gpus || null,
    Started: job.startedAt && formatDateTime(job.startedAt),
    Ended: job.endedAt && formatDateTime(job.endedAt),
  };
  return (
    <>
      {gravest && (
        <Callout icon={FLAGS[gravest].icon}>{job.flags.map((flag) => FLAGS[flag].meaning).join(' ')}</Callout>
      )}
      {job.unmeasuredNodes > 0 && (
        <Callout>
          These figures leave out {plural(job.unmeasuredNodes, 'node')} of the job that the console cannot
          see.
        </Callout>
      )}
      <Usage job={job} />
      <LiveCharts kind="job" subject={job.id} charts={CHARTS} />
      <JobContainers job={job} />
      <Panel title="From the scheduler">
        <Facts facts={{ ...facts, ...job.details }} />
      </Panel>
    </>
  );
}

export function JobPage({ id }: { id: string }): ReactElement {
  const detail = useQuery('dashboard.job', { id });
  const job = detail.data;
  return (
    <Page
      title={`Job ${job?.id ?? id}`}
      subtitle={job && <span className="truncate">{printable(job.name)}</span>}
      parent={{ title: 'Jobs', open: () => navigate('jobs') }}
      actions={
        <>
          <RangePicker />
          <TrackButton
            item={{ kind: 'job', subject: (job?.tasks !== undefined && arrayOf(job)) || (job?.id ?? id) }}
          />
        </>
      }
    >
      <Loaded query={detail}>
        {(found) =>
          found ? (
            <Job job={found} />
          ) : (
            <>
              <Callout tone="neutral">
                The scheduler does not list this job. Choose a longer range to see what was recorded of it.
              </Callout>
              <LiveCharts kind="job" subject={id} charts={CHARTS} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
