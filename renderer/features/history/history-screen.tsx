import { Settings2 } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import type { HistoryStatus, RogueLife, WasteReport } from '../../../shared/contract/history';
import {
  formatBytes,
  formatCount,
  formatDateTime,
  formatDecimal,
  formatDuration,
  plural,
} from '../../../shared/format';
import { useQuery } from '../../client/use-query';
import { useReadOnly } from '../../client/use-session';
import { openDialog } from '../../state/dialog';
import { navigate } from '../../state/navigation';
import { setCursor } from '../../state/time';
import { Button } from '../../ui/button';
import { Segmented } from '../../ui/fields';
import { Page } from '../../ui/panel';
import { ONE_DAY, PERIODS } from '../../ui/periods';
import { Stat, StatRow } from '../../ui/stat';
import { EmptyState, Loaded } from '../../ui/states';
import { DataTable } from '../../ui/table/data-table';
import './history.css';
import { LIFE } from './life-columns';
import { LimitsDialog } from './limits-dialog';
import { WasteTables } from './waste-tables';

const LIVES_SHOWN = 2000;
const POLL = { intervalMs: 5000 };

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

function openLife({ host, firstSeenAt, lastSeenAt }: RogueLife): void {
  setCursor(Math.round((firstSeenAt + lastSeenAt) / 2));
  navigate('nodes', host);
}

function describe({ oldestAt, bytes, maxBytes, retentionDays }: HistoryStatus): string {
  const since = oldestAt === null ? 'Nothing recorded yet' : `Since ${formatDateTime(oldestAt).slice(0, 16)}`;
  return `${since}; ${formatBytes(bytes)} of ${formatBytes(maxBytes)}; kept for ${plural(retentionDays, 'day')}`;
}

function Totals({ report: { total, users, nodes, watchedSeconds } }: { report: WasteReport }): ReactElement {
  const measured = (figure: number): number | null => (watchedSeconds > 0 ? figure : null);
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
      <Stat label="Watched" value={formatDuration(watchedSeconds)} hint="only this time counts" />
    </StatRow>
  );
}

export function HistoryScreen(): ReactElement {
  const [seconds, setSeconds] = useState(ONE_DAY);
  const rangeMs = seconds * 1000;
  const readOnly = useReadOnly();
  const status = useQuery('history.status', {}, POLL).data;
  const waste = useQuery('history.waste', { rangeMs }, POLL);
  const lives = useQuery('history.rogues', { rangeMs, limit: LIVES_SHOWN }, POLL).data;
  return (
    <Page
      title="History"
      subtitle={status && describe(status)}
      actions={
        <>
          <Segmented label="Period" value={seconds} options={PERIODS} onChange={setSeconds} />
          <Button
            icon={Settings2}
            disabled={readOnly}
            onClick={() => status && openDialog(<LimitsDialog limits={status} />)}
          >
            Limits…
          </Button>
        </>
      }
    >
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
          onOpen={openLife}
          primary
          filterable
          footer={`${lives.total > LIVES_SHOWN ? `The latest ${formatCount(LIVES_SHOWN)} of ` : ''}${plural(lives.total, 'rogue')}. Open one to see its node as it was.`}
          empty={
            <EmptyState title="No rogue was seen in this period">
              Rogues are recorded while a console or the watch service is running.
            </EmptyState>
          }
        />
      )}
    </Page>
  );
}
