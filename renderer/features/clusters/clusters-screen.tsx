import { CircleCheck, Info, OctagonAlert, Unplug } from 'lucide-react';
import type { ReactElement } from 'react';
import type { ClusterSummary, FleetSummary } from '../../../shared/contract/fleet';
import { describeCoverage, isAllClear } from '../../../shared/coverage';
import { formatBytes, formatCount, formatDecimal, printable } from '../../../shared/format';
import { useQuery } from '../../client/use-query';
import { select, showCluster, useSelection } from '../../state/navigation';
import { Badge } from '../../ui/badge';
import { Page } from '../../ui/panel';
import { Stat, StatRow } from '../../ui/stat';
import { EmptyState, Loaded } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { figureColumn } from '../../ui/table/figure-column';
import { linkColumn } from '../../ui/table/link-column';
import { Coverage } from '../overview/coverage';
import { TopRogues } from '../overview/top-rogues';

const nameOf = ({ name }: ClusterSummary): string => name;
const open = ({ name }: ClusterSummary): void => showCluster(name);

const STATES = {
  'Out of reach': { tone: 'warning', icon: Unplug },
  Rogues: { tone: 'danger', icon: OctagonAlert },
  'All clear': { tone: 'ok', icon: CircleCheck },
  'Partly seen': { tone: 'warning', icon: Info },
} as const;

function stateOf({ summary }: ClusterSummary): keyof typeof STATES {
  if (!summary) return 'Out of reach';
  if (summary.counts.rogue > 0) return 'Rogues';
  return isAllClear(summary) ? 'All clear' : 'Partly seen';
}

/** With no node in sight, a count of none would be a guess. */
function seen(
  read: (summary: FleetSummary) => number,
): (row: Pick<ClusterSummary, 'summary'>) => number | null {
  return ({ summary }) => (summary && summary.states.live + summary.states.stale > 0 ? read(summary) : null);
}

const rogues = seen(({ counts }) => counts.rogue);
const cores = seen(({ rogueHoldings }) => rogueHoldings.cpuPercent / 100);
const memory = seen(({ rogueHoldings }) => rogueHoldings.rssBytes);

function coverageOf({ summary, error }: ClusterSummary): string {
  return summary ? describeCoverage(summary) : (error ?? '');
}

const COLUMNS: Column<ClusterSummary>[] = [
  linkColumn({ id: 'cluster', header: 'Cluster', width: 96 }, nameOf, open),
  {
    id: 'state',
    header: 'State',
    width: 124,
    value: stateOf,
    cell: (row) => <Badge {...STATES[stateOf(row)]}>{stateOf(row)}</Badge>,
  },
  figureColumn<ClusterSummary>({ id: 'rogues', header: 'Rogues', width: 76 }, rogues, formatCount),
  figureColumn<ClusterSummary>(
    { id: 'rogueCores', header: 'Cores', width: 70, sortKey: 'P' },
    cores,
    formatDecimal,
  ),
  figureColumn<ClusterSummary>(
    { id: 'rogueBytes', header: 'Memory', width: 84, sortKey: 'M' },
    memory,
    formatBytes,
  ),
  {
    id: 'coverage',
    header: 'Coverage',
    width: 200,
    grow: 6,
    sortable: false,
    value: coverageOf,
    cell: (row) => (
      <>
        <span className="truncate" title={printable(coverageOf(row))}>
          {printable(coverageOf(row))}
        </span>
        {row.simulated && <Badge>simulated</Badge>}
      </>
    ),
  },
  {
    id: 'simulated',
    header: 'Simulated',
    width: 0,
    hidden: true,
    value: ({ simulated }) => String(simulated),
  },
];

function Totals({ summary }: { summary: FleetSummary }): ReactElement {
  const clusters = summary.clusters ?? [];
  const inReach = clusters.filter((cluster) => cluster.summary).length;
  return (
    <StatRow>
      <Stat
        label="Rogue processes"
        value={formatCount(rogues({ summary }))}
        tone={summary.counts.rogue ? 'danger' : undefined}
        hint="in the clusters in reach"
      />
      <Stat label="Cores held" value={formatDecimal(cores({ summary }))} hint="by rogues" />
      <Stat label="Memory held" value={formatBytes(memory({ summary }))} hint="by rogues" />
      <Stat
        label="Live nodes"
        value={formatCount(summary.states.live)}
        hint={`of ${formatCount(summary.nodeCount)}`}
      />
      <Stat
        label="Clusters in reach"
        value={formatCount(inReach)}
        tone={inReach < clusters.length ? 'warning' : undefined}
        hint={`of ${formatCount(clusters.length)}`}
      />
    </StatRow>
  );
}

export function ClustersScreen(): ReactElement {
  const query = useQuery('fleet.summary', {});
  const selected = useSelection();
  return (
    <Page title="All clusters" subtitle={query.data && <Coverage summary={query.data} />}>
      <Loaded query={query}>
        {(summary) => (
          <>
            <Totals summary={summary} />
            <div className="overview grow">
              <DataTable
                label="Clusters"
                rows={summary.clusters ?? []}
                columns={COLUMNS}
                rowId={nameOf}
                onOpen={open}
                selection={{ id: selected, onSelect: select }}
                primary
                filterable
                empty={
                  <EmptyState title="No cluster is open">
                    Name some under clusters in the site file.
                  </EmptyState>
                }
              />
              <div className="stack">
                <TopRogues />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
