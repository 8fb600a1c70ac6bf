import { Info } from 'lucide-react';
import { memo, type ReactElement } from 'react';
import type { ClusterView } from '../../../shared/contract/dashboard';
import { formatBytes, formatCount, formatDuration, formatTime } from '../../../shared/format';
import { useQuery } from '../../client/use-query';
import { Page } from '../../ui/panel';
import { Stat, StatRow } from '../../ui/stat';
import { Callout, Loaded } from '../../ui/states';
import { RangePicker } from '../history/range-picker';
import { TimeBar } from '../history/time-bar';
import { useClusterFigures } from '../history/use-cluster-figures';
import { ClusterCharts } from './cluster-charts';
import './dashboard.css';
import { QueueTable } from './queue-table';
import { SchedulerVitals } from './scheduler-vitals';
import { TrackedPanel } from './tracked-panel';
import { useTracking } from './tracking';

function describeSchedulers({ schedulers }: ClusterView): string {
  return schedulers
    .map(
      ({ label, intervalMs, askedAt }) =>
        `${label}’s figures move every ${formatDuration(intervalMs / 1000)}; last asked at ${formatTime(askedAt, { seconds: true })}`,
    )
    .join('. ');
}

function InfoPanel({ view }: { view: ClusterView }): ReactElement {
  const figure = useClusterFigures();
  const drained = view.drainedNodes > 0 ? `, ${formatCount(view.drainedNodes)} drained` : '';
  return (
    <StatRow>
      <Stat
        label="Live nodes"
        value={formatCount(figure('liveNodes'))}
        hint={`of ${formatCount(view.nodeCount)}${drained}`}
      />
      <Stat label="Racks" value={formatCount(view.racks || null)} />
      <Stat label="Queues" value={formatCount(view.queues.length || null)} />
      <Stat
        label="Running jobs"
        value={formatCount(figure('runningJobs'))}
        hint={`${formatCount(figure('pendingJobs'))} pending`}
      />
      <Stat label="Containers" value={formatCount(figure('containers'))} />
      <Stat
        label="Allocated cores"
        value={formatCount(figure('allocatedCores'))}
        hint={`of ${formatCount(figure('totalCores'))}`}
      />
      <Stat
        label="Allocated memory"
        value={formatBytes(figure('allocatedBytes'))}
        hint={`of ${formatBytes(figure('totalBytes'))}`}
      />
    </StatRow>
  );
}

const TrackedPanels = memo(function TrackedPanels(): ReactElement[] {
  return useTracking().tracked.map((item) => (
    <TrackedPanel key={`${item.kind} ${item.subject}`} item={item} />
  ));
});

export function DashboardScreen(): ReactElement {
  const cluster = useQuery('dashboard.cluster', {}, { intervalMs: 2000 });
  return (
    <Page
      title="Dashboard"
      subtitle={cluster.data && <span className="truncate">{describeSchedulers(cluster.data)}</span>}
      actions={<RangePicker />}
    >
      <Loaded query={cluster}>
        {(view) => (
          <div className="stack grow scrolling">
            <InfoPanel view={view} />
            {view.schedulerMode === 'none' && (
              <Callout tone="neutral" icon={Info}>
                The policy names no scheduler, so only what the nodes measure is charted. Name one to see
                jobs, queues and allocations.
              </Callout>
            )}
            <ClusterCharts scheduled={view.schedulers.length > 0} />
            {view.schedulers.length > 0 && <QueueTable queues={view.queues} />}
            <TrackedPanels />
            {view.schedulers.map(
              (scheduler) =>
                scheduler.vitals && <SchedulerVitals key={scheduler.label} scheduler={scheduler} />,
            )}
          </div>
        )}
      </Loaded>
      <TimeBar />
    </Page>
  );
}
