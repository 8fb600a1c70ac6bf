import type { ReactElement } from 'react';
import type { AllocatedHours, ReportDay, UsageReport } from '../../../shared/contract/history';
import { formatCount, formatDateTime, formatDecimal, NOT_MEASURED, plural } from '../../../shared/format';
import { useQuery } from '../../client/use-query';
import { navigate } from '../../state/navigation';
import type { ChartLine } from '../../ui/charts/lines';
import { TimeChart } from '../../ui/charts/time-chart';
import { Panel } from '../../ui/panel';
import { Stat, StatRow } from '../../ui/stat';
import { Callout, EmptyState, Loaded } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { figureColumn } from '../../ui/table/figure-column';
import { linkColumn } from '../../ui/table/link-column';

const DAY_MS = 86_400_000;

export const LONG_PERIODS = [
  { value: 7, label: '1 week' },
  { value: 30, label: '30 days' },
  { value: 90, label: '90 days' },
  { value: 396, label: '13 months' },
];

const RESOURCES = [
  { unit: 'Core', label: 'Core-hours' },
  { unit: 'Gib', label: 'GiB-hours' },
  { unit: 'Gpu', label: 'GPU-hours' },
] as const;

type Unit = (typeof RESOURCES)[number]['unit'];
type Row = AllocatedHours & { name: string };

const unusedOf = (hours: AllocatedHours, unit: Unit): number | null =>
  hours[`allocated${unit}Hours`] > 0 ? hours[`unused${unit}Hours`] : null;

const nameOf = ({ name }: Row): string => name;
const openUser = ({ name }: Row): void => navigate('users', name);

const HOURS: Column<Row>[] = RESOURCES.map(({ unit, label }) =>
  figureColumn<Row>({ id: unit, header: label, width: 94 }, (row) => unusedOf(row, unit), formatDecimal),
);
const USER_COLUMNS = [linkColumn({ id: 'user', header: 'User', width: 110 }, nameOf, openUser), ...HOURS];
const ACCOUNT_COLUMNS = [{ id: 'account', header: 'Account', width: 110, grow: 1, value: nameOf }, ...HOURS];

function Trend({ report: { trend, since, until } }: { report: UsageReport }): ReactElement {
  // A day's total grows with the time watched, so a part of a day would read as a fall.
  const line = (look: Omit<ChartLine, 'points'>, hours: (day: ReportDay) => number | null): ChartLine => ({
    ...look,
    points: trend.map((day) => {
      const value = day.watchedSeconds > 0 ? hours(day) : null;
      return {
        at: Math.max(since, Math.min(until, new Date(`${day.day}T12:00`).getTime())),
        value: value && (3600 * value) / day.watchedSeconds,
      };
    }),
  });
  const chart = (title: string, lines: ChartLine[]): ReactElement => (
    <Panel title={title} hint="mean of each day">
      <TimeChart label={title} unit="cores" lines={lines} from={since} to={until} height={124} />
    </Panel>
  );
  const linesOf = (unit: Unit): ChartLine[] => [
    line({ label: 'Allocated', color: 'var(--series-1)' }, (day) => day[`allocated${unit}Hours`] || null),
    line({ label: 'Unused', color: 'var(--series-3)', look: 'area' }, (day) => unusedOf(day, unit)),
  ];
  return (
    <div className="pair">
      {chart('Cores', [
        ...linesOf('Core'),
        line({ label: 'Rogues', color: 'var(--danger)' }, (day) => day.coreHours),
      ])}
      {chart('GPUs', [
        ...linesOf('Gpu'),
        line({ label: 'Rogues', color: 'var(--danger)' }, (day) => day.gpuHours),
      ])}
    </div>
  );
}

function Report({ report }: { report: UsageReport }): ReactElement {
  const { allocations, reaps, recordedSince, since } = report;
  const table = (label: string, rows: Row[], columns: Column<Row>[]): ReactElement => (
    <DataTable
      label={label}
      toolbar={<h2>{label}</h2>}
      rows={rows}
      columns={columns}
      rowId={nameOf}
      maxRows={8}
      empty={
        <EmptyState title="No job was measured">
          Jobs are recorded while a console or the watch service is running.
        </EmptyState>
      }
    />
  );
  return (
    <>
      {recordedSince !== null && recordedSince > since + DAY_MS / 24 && (
        <Callout tone="neutral">
          The record is shorter than the period: it begins at {formatDateTime(recordedSince).slice(0, 16)}.
        </Callout>
      )}
      <StatRow>
        {RESOURCES.map(({ unit, label }) => (
          <Stat
            key={unit}
            label={`Unused ${label.replace('Core', 'core')}`}
            value={formatDecimal(unusedOf(allocations.total, unit))}
            hint={`of ${formatDecimal(allocations.total[`allocated${unit}Hours`])} watched`}
          />
        ))}
        <Stat
          label="Reaps"
          value={formatCount(reaps && reaps.reaps)}
          hint={reaps ? `ended ${plural(reaps.reapedProcesses, 'process')}` : 'the audit log cannot be read'}
        />
      </StatRow>
      <Trend report={report} />
      <div className="pair">
        {table(
          'Unused by user',
          allocations.users.map((row) => ({ ...row, name: row.user })),
          USER_COLUMNS,
        )}
        {table(
          'Unused by account',
          allocations.accounts.map((row) => ({ ...row, name: row.account ?? NOT_MEASURED })),
          ACCOUNT_COLUMNS,
        )}
      </div>
    </>
  );
}

/** What jobs were granted and left unused. */
export function UsageView({ days }: { days: number }): ReactElement {
  const report = useQuery('history.report', { rangeMs: days * DAY_MS }, { intervalMs: 30_000 });
  return <Loaded query={report}>{(loaded) => <Report report={loaded} />}</Loaded>;
}
