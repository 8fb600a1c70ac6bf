import { CircleQuestionMark, History } from 'lucide-react';
import type { ReactElement } from 'react';
import type { NodeInThePast as Past, PastProcess } from '../../../shared/contract/history';
import { formatBytes, formatCount, formatDecimal, formatDuration, formatTime } from '../../../shared/format';
import { MOST_NODES_IN_DETAIL } from '../../../shared/series';
import { useQuery } from '../../client/use-query';
import { VerdictBadge } from '../../ui/badge';
import { EmptyState, Loaded } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { figureColumn } from '../../ui/table/figure-column';
import { LIFE } from './life-columns';
import { resourceCharts } from './resource-charts';
import { SLOWNESS_CHARTS } from './slowness-charts';
import { ChartPair, type ChartSpec, highestLines } from './series-chart';
import { PAST_REFRESH_MS, useSeries } from './use-series';

type Held = Pick<PastProcess, 'usedCores' | 'usedBytes'>;

const HELD_COLUMNS = [
  figureColumn<Held>({ id: 'usedCores', header: 'Cores', width: 70 }, (row) => row.usedCores, formatDecimal),
  figureColumn<Held>({ id: 'usedBytes', header: 'Memory', width: 88 }, (row) => row.usedBytes, formatBytes),
];
const ROGUE_COLUMNS: Column<Past['rogues'][number]>[] = [
  LIFE.user,
  LIFE.command,
  LIFE.origin,
  LIFE.explanation,
  LIFE.fate,
  ...HELD_COLUMNS,
];
const PROCESS_COLUMNS: Column<PastProcess>[] = [
  figureColumn({ id: 'pid', header: 'PID', width: 76 }, ({ pid }) => pid, String),
  { id: 'user', header: 'User', width: 130, value: ({ user }) => user },
  {
    id: 'verdict',
    header: 'Verdict',
    width: 110,
    value: ({ verdict }) => verdict,
    cell: ({ verdict }) => <VerdictBadge verdict={verdict} />,
  },
  { id: 'args', header: 'Command', width: 200, grow: 1, value: ({ args }) => args },
  ...HELD_COLUMNS,
];

const NODE_CHARTS = resourceCharts('used', 'rogue', 'total');
const CONTAINER_CHARTS: ChartSpec[] = [
  { title: 'Cores by container', unit: 'cores', linesOf: highestLines('usedCores') },
  { title: 'Memory by container', unit: 'bytes', linesOf: highestLines('usedBytes') },
];

const lifeId = ({ id }: { id: string }): string => id;
const processId = ({ pid, args }: PastProcess): string => `${pid} ${args}`;

function Processes({ past }: { past: Past }): ReactElement {
  const when = `over ${formatDuration(past.stepMs / 1000)} from ${formatTime(past.from, { seconds: true })}`;
  const heading = (title: string): ReactElement => (
    <>
      <h2>{title}</h2> <span className="muted small">{when}</span>
    </>
  );
  return (
    <>
      <DataTable
        label="Rogues then"
        toolbar={heading('Rogues then')}
        rows={past.rogues}
        columns={ROGUE_COLUMNS}
        rowId={lifeId}
        maxRows={6}
        footer={
          past.uncertain && past.rogues.length > 0 ? 'Some processes could not be judged then.' : undefined
        }
        empty={
          past.uncertain ? (
            <EmptyState icon={CircleQuestionMark} tone="warning" title="Not judged then">
              The scheduler did not answer, or not every process could be seen or judged. There may have been
              rogues.
            </EmptyState>
          ) : (
            <EmptyState title="No rogues">Drag the time bar to see another moment.</EmptyState>
          )
        }
      />
      <DataTable
        label="Busiest processes then"
        toolbar={heading('Busiest processes then')}
        rows={past.busiest}
        columns={PROCESS_COLUMNS}
        rowId={processId}
        maxRows={8}
        empty={
          <EmptyState title="No busy process was recorded">
            Those above 1% of a core are. Past {formatCount(MOST_NODES_IN_DETAIL)} nodes, that holds only
            while a node has a rogue or is on screen.
          </EmptyState>
        }
      />
    </>
  );
}

/** What a node's screen shows in place of its live processes while the time cursor is set. */
export function NodeInThePast({ host, at }: { host: string; at: number }): ReactElement {
  const past = useQuery('history.node', { host, at }, { intervalMs: PAST_REFRESH_MS });
  const node = useSeries('node', host);
  const containers = useSeries('container', host);
  return (
    <div className="stack grow scrolling">
      <ChartPair charts={NODE_CHARTS} series={node} height={100} />
      <Loaded query={past}>
        {(found) =>
          found ? (
            <Processes past={found} />
          ) : (
            <EmptyState icon={History} title="Nothing was recorded at this moment">
              The node was not live, or no console was open. Drag to another time.
            </EmptyState>
          )
        }
      </Loaded>
      {SLOWNESS_CHARTS.map((charts) => (
        <ChartPair key={charts[0].title} charts={charts} series={node} height={100} />
      ))}
      <ChartPair charts={CONTAINER_CHARTS} series={containers} height={100} />
    </div>
  );
}
