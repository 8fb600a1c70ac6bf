import type { ReactElement } from 'react';
import { formatBytes, formatCount, formatDecimal } from '../../../shared/format';
import { useQuery } from '../../client/use-query';
import { useTime } from '../../state/time';
import { Page } from '../../ui/panel';
import { Stat, StatRow } from '../../ui/stat';
import { RangePicker } from '../history/range-picker';
import { resourceCharts } from '../history/resource-charts';
import { ChartPair, ChartPanel } from '../history/series-chart';
import { TimeBar } from '../history/time-bar';
import { useClusterFigures } from '../history/use-cluster-figures';
import { useSeries } from '../history/use-series';
import { Coverage } from './coverage';
import { MapPanel } from './map-panel';
import './overview.css';
import { TopRogues } from './top-rogues';

const ROGUE_CORES = { ...resourceCharts('rogue')[0], title: 'Cores held by rogues' };
const CLUSTER_CHARTS = resourceCharts('allocated', 'used', 'total');
/** So few leave room below the map. */
const FEW_NODES = 40;
const CHART_HEIGHT = 92;

function Holdings({ nodeCount }: { nodeCount: number | null }): ReactElement {
  const figure = useClusterFigures();
  const rogues = figure('rogues');
  return (
    <StatRow>
      <Stat
        label="Rogue processes"
        value={formatCount(rogues)}
        tone={rogues ? 'danger' : undefined}
        hint="on live nodes"
      />
      <Stat
        label="Cores held"
        value={formatDecimal(figure('rogueCores'))}
        hint={`of ${formatCount(figure('totalCores'))}`}
      />
      <Stat
        label="Memory held"
        value={formatBytes(figure('rogueBytes'))}
        hint={`of ${formatBytes(figure('totalBytes'))}`}
      />
      <Stat label="GPUs held" value={formatCount(figure('rogueGpus'))} hint="with a rogue on them" />
      <Stat
        label="Core-hours so far"
        value={formatDecimal(figure('rogueCoreHours'))}
        hint="since these rogues began"
      />
      <Stat
        label="Live nodes"
        value={formatCount(figure('liveNodes'))}
        hint={`of ${formatCount(nodeCount)}`}
      />
    </StatRow>
  );
}

function RogueTrend(): ReactElement {
  return <ChartPanel spec={ROGUE_CORES} series={useSeries('cluster')} height={CHART_HEIGHT} />;
}

function ClusterTrend(): ReactElement {
  return <ChartPair charts={CLUSTER_CHARTS} series={useSeries('cluster')} height={CHART_HEIGHT} />;
}

export function OverviewScreen(): ReactElement {
  const summary = useQuery('fleet.summary', {}).data;
  const isLive = useTime(({ cursor }) => cursor === null);
  return (
    <Page
      title="Overview"
      subtitle={summary && isLive && <Coverage summary={summary} />}
      actions={<RangePicker />}
    >
      <Holdings nodeCount={summary?.nodeCount ?? null} />
      <div className="overview grow">
        <div className="stack">
          <MapPanel />
          {summary && summary.nodeCount <= FEW_NODES && <ClusterTrend />}
        </div>
        <div className="stack">
          <TopRogues />
          <RogueTrend />
        </div>
      </div>
      <TimeBar />
    </Page>
  );
}
