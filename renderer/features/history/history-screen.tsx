import { Settings2 } from 'lucide-react';
import type { ReactElement } from 'react';
import type { HistoryStatus, RogueLife, WasteReport } from '../../../shared/contract/history';
import {
  formatBytes,
  formatCount,
  formatDateTime,
  formatDecimal,
  formatDuration,
  plural,
} from '../../../shared/format';
import { allRows } from '../../client/all-rows';
import { call } from '../../client/bridge';
import { useQuery } from '../../client/use-query';
import { useRefusal } from '../../client/use-role';
import { useChoice, useText } from '../../state/choices';
import { openDialog } from '../../state/dialog';
import { showNodeAt } from '../../state/navigation';
import { Button } from '../../ui/button';
import { FilterInput, Segmented } from '../../ui/fields';
import { Page } from '../../ui/panel';
import { ONE_DAY, PERIODS } from '../../ui/periods';
import { Stat, StatRow } from '../../ui/stat';
import { EmptyState, Loaded } from '../../ui/states';
import { DataTable } from '../../ui/table/data-table';
import './history.css';
import { LIFE } from './life-columns';
import { LimitsDialog } from './limits-dialog';
import { LONG_PERIODS, UsageView } from './usage-view';
import { WasteTables } from './waste-tables';

const LIVES_SHOWN = 2000;
const POLL = { intervalMs: 5000 };

const VIEWS = [
  { value: 'rogues', label: 'Rogues' },
  { value: 'unused', label: 'Unused' },
];

const LIFE_COLUMNS = [
  LIFE.firstSeen,
  LIFE.host,
  LIFE.user,
  LIFE.command,
  LIFE.origin,
  { ...LIFE.explanation, hidden: true },
  LIFE.age,
  LIFE.cpuTime,
  LIFE.peak,
  LIFE.fate,
];

const idOf = ({ id }: RogueLife): string => id;

/** A console saw it at both ends of its life, and perhaps never in between. */
function openLife({ host, firstSeenAt, lastSeenAt }: RogueLife, oldestAt: number): void {
  showNodeAt(host, firstSeenAt >= oldestAt ? firstSeenAt : lastSeenAt - 1);
}

function describe({ oldestAt, bytes, maxBytes, retentionDays }: HistoryStatus): string {
  const since = oldestAt === null ? 'Nothing recorded yet' : `Since ${formatDateTime(oldestAt).slice(0, 16)}`;
  return `${since}; ${formatBytes(bytes)} of ${formatBytes(maxBytes)}; kept for ${plural(retentionDays, 'day')}`;
}

function Totals({
  report: { total, users, nodes, watchedSeconds, unjudgedSeconds },
}: {
  report: WasteReport;
}): ReactElement {
  const measured = (figure: number): number | null =>
    watchedSeconds > 0 || total.rogues > 0 ? figure : null;
  return (
    <StatRow>
      <Stat
        label="Rogues"
        value={formatCount(measured(total.rogues))}
        hint={`${plural(users.length, 'user')}, ${plural(nodes.length, 'node')}`}
      />
      <Stat label="Core-hours" value={formatDecimal(measured(total.coreHours))} hint="burnt by rogues" />
      <Stat label="GiB-hours" value={formatDecimal(measured(total.memoryGibHours))} hint="of memory held" />
      <Stat label="GPU-hours" value={formatDecimal(measured(total.gpuHours))} hint="held by rogues" />
      <Stat
        label="Watched"
        value={formatDuration(watchedSeconds)}
        hint={
          unjudgedSeconds >= 10
            ? `not judged for ${formatDuration(unjudgedSeconds)} more`
            : 'only this time counts'
        }
      />
    </StatRow>
  );
}

function Rogues({ rangeMs, oldestAt }: { rangeMs: number; oldestAt: number }): ReactElement {
  const [text, setText] = useText('q');
  const waste = useQuery('history.waste', { rangeMs }, POLL);
  const lives = useQuery('history.rogues', { rangeMs, text, limit: LIVES_SHOWN }, POLL).data;
  return (
    <>
      <Loaded query={waste}>
        {(report) => (
          <>
            <Totals report={report} />
            <WasteTables report={report} />
          </>
        )}
      </Loaded>
      {lives && (
        <DataTable
          label="Rogues seen"
          rows={lives.rows}
          columns={LIFE_COLUMNS}
          rowId={idOf}
          onOpen={(life) => openLife(life, oldestAt)}
          primary
          toolbar={<FilterInput label="Filter rogues seen" value={text} onChange={setText} />}
          allRows={() => allRows((page) => call('history.rogues', { rangeMs, text, ...page }))}
          footer={`${lives.total > LIVES_SHOWN ? `The latest ${formatCount(LIVES_SHOWN)} of ` : ''}${plural(lives.total, 'rogue')}. Open one to see its node as it was.`}
          empty={
            <EmptyState
              title={text ? 'No rogue of this period matches the filter' : 'No rogue was seen in this period'}
            >
              Rogues are recorded while a console or the watch service is running.
            </EmptyState>
          }
        />
      )}
    </>
  );
}

export function HistoryScreen(): ReactElement {
  const [view, setView] = useChoice('view', VIEWS);
  const [seconds, setSeconds] = useChoice('period', PERIODS, ONE_DAY);
  const [days, setDays] = useChoice('days', LONG_PERIODS, 30);
  const refusal = useRefusal('history.configure');
  const status = useQuery('history.status', {}, POLL).data;
  return (
    <Page
      title="History"
      subtitle={
        status && (
          <span className="truncate" title={describe(status)}>
            {describe(status)}
          </span>
        )
      }
      actions={
        <>
          <Segmented label="History of" value={view} options={VIEWS} onChange={setView} />
          {view === 'rogues' ? (
            <Segmented label="Period" value={seconds} options={PERIODS} onChange={setSeconds} />
          ) : (
            <Segmented label="Period" value={days} options={LONG_PERIODS} onChange={setDays} />
          )}
          <Button
            icon={Settings2}
            disabled={refusal !== null}
            title={refusal ?? undefined}
            onClick={() => status && openDialog(<LimitsDialog limits={status} />)}
          >
            Limits…
          </Button>
        </>
      }
    >
      {view === 'rogues' ? (
        <Rogues rangeMs={seconds * 1000} oldestAt={status?.oldestAt ?? 0} />
      ) : (
        <UsageView days={days} />
      )}
    </Page>
  );
}
