import { Gauge, Search } from 'lucide-react';
import type { ReactElement } from 'react';
import type { UserDetail } from '../../../shared/contract/dashboard';
import { formatBytes, formatCount, formatDecimal } from '../../../shared/format';
import { useQuery } from '../../client/use-query';
import { useReadOnly } from '../../client/use-session';
import { navigate, navigateWith } from '../../state/navigation';
import { Button } from '../../ui/button';
import { Page } from '../../ui/panel';
import { Stat, StatRow } from '../../ui/stat';
import { Callout, EmptyState, Loaded } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { figureColumn } from '../../ui/table/figure-column';
import { linkColumn } from '../../ui/table/link-column';
import { LiveCharts } from '../history/live-charts';
import { RangePicker } from '../history/range-picker';
import { resourceCharts } from '../history/resource-charts';
import { JobTable } from '../jobs/job-table';
import { openLimitDialog } from '../limits/limit-dialog';
import { UserLimits } from '../limits/user-limits';
import { openReapDialog } from '../reap/reap-dialog';
import { GPU_COLUMN, seenOf, VERDICT_COLUMNS } from './footprint-columns';
import { WhyPanel } from './why-panel';

type OnNode = UserDetail['nodes'][number];

const CHARTS = resourceCharts('allocated', 'used', 'rogue');

const hostOf = ({ host }: OnNode): string => host;
const openNode = ({ host }: OnNode): void => navigate('nodes', host);

const COLUMNS: Column<OnNode>[] = [
  linkColumn({ id: 'host', header: 'Node', width: 110 }, hostOf, openNode),
  ...VERDICT_COLUMNS,
  figureColumn(
    { id: 'cores', header: 'Cores', width: 90, sortKey: 'P' },
    ({ holdings }) => holdings.cpuPercent / 100,
    formatDecimal,
  ),
  figureColumn(
    { id: 'rssBytes', header: 'Memory', width: 100, sortKey: 'M' },
    ({ holdings }) => holdings.rssBytes,
    formatBytes,
  ),
  GPU_COLUMN,
];

function Footprint({ detail }: { detail: UserDetail }): ReactElement {
  const { counts, holdings, rogueHoldings } = detail;
  const granted = (text: string, figure: number | null): string =>
    figure === null ? 'none allocated' : `of ${text} allocated`;
  return (
    <StatRow>
      <Stat
        label="Rogue processes"
        value={formatCount(counts.rogue)}
        tone={counts.rogue > 0 ? 'danger' : undefined}
        hint={`${formatDecimal(rogueHoldings.cpuPercent / 100)} cores, ${formatBytes(rogueHoldings.rssBytes)}`}
      />
      <Stat label="Nodes" value={formatCount(detail.hostCount)} />
      <Stat
        label="Running jobs"
        value={formatCount(detail.runningJobs)}
        hint={`${formatCount(detail.pendingJobs)} pending`}
      />
      <Stat
        label="Cores used"
        value={formatDecimal(seenOf(detail, holdings.cpuPercent / 100))}
        hint={granted(formatCount(detail.allocatedCores), detail.allocatedCores)}
      />
      <Stat
        label="Memory used"
        value={formatBytes(seenOf(detail, holdings.rssBytes))}
        hint={granted(formatBytes(detail.allocatedBytes), detail.allocatedBytes)}
      />
      <Stat label="GPUs in use" value={formatCount(seenOf(detail, holdings.gpus))} />
    </StatRow>
  );
}

export function UserPage({ user }: { user: string }): ReactElement {
  const query = useQuery('dashboard.user', { user }, { intervalMs: 3000 });
  const readOnly = useReadOnly();
  const canReap = !readOnly && Boolean(query.data?.counts.rogue);
  return (
    <Page
      title={user}
      parent={{ title: 'Users', open: () => navigate('users') }}
      actions={
        <>
          <RangePicker />
          <Button icon={Search} onClick={() => navigateWith('search', { q: `user:${user}` })}>
            Processes
          </Button>
          {!readOnly && (
            <Button icon={Gauge} onClick={() => openLimitDialog({ user })}>
              Limit…
            </Button>
          )}
          {canReap && (
            <Button
              variant="danger-quiet"
              onClick={() => openReapDialog({ selection: { kind: 'rogues', user } })}
            >
              Reap their rogues…
            </Button>
          )}
        </>
      }
    >
      <Loaded query={query}>
        {(detail) => (
          <>
            {detail ? (
              <Footprint detail={detail} />
            ) : (
              <Callout tone="neutral">
                This user has no job, and no process on the nodes in sight. Choose a longer range to see what
                was recorded.
              </Callout>
            )}
            <UserLimits user={user} />
            <LiveCharts kind="user" subject={user} charts={CHARTS} />
            {detail && (
              <DataTable
                label="Footprint by node"
                toolbar={<h2>By node</h2>}
                rows={detail.nodes}
                columns={COLUMNS}
                rowId={hostOf}
                onOpen={openNode}
                defaultSort={{ column: 'rogue', descending: true }}
                primary
                maxRows={8}
                empty={
                  <EmptyState title="No process on a live node">Their jobs are listed below.</EmptyState>
                }
              />
            )}
            {detail && detail.runningJobs + detail.pendingJobs > 0 && <JobTable user={user} maxRows={8} />}
          </>
        )}
      </Loaded>
      <WhyPanel user={user} />
    </Page>
  );
}
