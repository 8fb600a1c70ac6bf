import type { ReactElement, ReactNode } from 'react';
import type { JobDetail } from '../../../shared/contract/dashboard';
import type { EndedJob } from '../../../shared/contract/history';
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
import { EndedUse } from './ended-use';
import { JobContainers } from './job-containers';
import { FLAGS } from './job-flags';

const CHARTS = resourceCharts('allocated', 'used');

function Usage({ job }: { job: JobDetail }): ReactElement {
  const { cores, memoryBytes, gpus } = job.allocated;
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
      {Boolean(gpus) && (
        <Stat
          label="GPUs used"
          value={formatDecimal(job.usedGpus)}
          hint={`of ${formatCount(gpus)}`}
          tone={warnIf('idle-gpus')}
        />
      )}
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

function factsOf(job: JobDetail | EndedJob): Record<string, ReactNode> {
  return {
    User: <Link onClick={() => navigate('users', job.user)}>{job.user}</Link>,
    Queue: job.queue,
    State: job.state,
    Nodes: job.hosts,
    GPUs: job.allocated.gpus || null,
    Started: job.startedAt && formatDateTime(job.startedAt),
    Ended: job.endedAt && formatDateTime(job.endedAt),
  };
}

function Job({ job, record }: { job: JobDetail; record: EndedJob | undefined }): ReactElement {
  const [gravest] = job.flags;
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
      {job.phase === 'ended' && record ? <EndedUse job={record} /> : <Usage job={job} />}
      <LiveCharts kind="job" subject={job.id} charts={CHARTS} />
      {(job.phase !== 'ended' || job.containers.length > 0) && <JobContainers job={job} />}
      <Panel title="From the scheduler">
        <Facts facts={{ ...factsOf(job), ...job.details }} />
      </Panel>
    </>
  );
}

export function JobPage({ id }: { id: string }): ReactElement {
  const detail = useQuery('dashboard.job', { id });
  const job = detail.data;
  const isOver = job === null || job?.phase === 'ended';
  const record = useQuery(
    'history.jobs',
    { id: job?.id ?? id, sort: 'endedAt', limit: 1 },
    { intervalMs: 5000, enabled: isOver },
  ).data?.rows.find((row) => isOver && row.id === (job?.id ?? id));
  const name = (job ?? record)?.name;
  return (
    <Page
      title={`Job ${job?.id ?? id}`}
      subtitle={name && <span className="truncate">{printable(name)}</span>}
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
            <Job job={found} record={record} />
          ) : record ? (
            <>
              <EndedUse job={record} />
              <LiveCharts kind="job" subject={id} charts={CHARTS} />
              <Panel title="From the history">
                <Facts facts={{ ...factsOf(record), Account: record.account }} />
              </Panel>
            </>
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
