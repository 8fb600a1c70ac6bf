import type { ReactElement } from 'react';
import type { OwnPast, OwnProcess, OwnView } from '../../../shared/contract/own';
import {
  formatBytes,
  formatCount,
  formatDateTime,
  formatDuration,
  formatPercent,
} from '../../../shared/format';
import { type InCluster, placeOf } from '../../../shared/in-cluster';
import { VerdictBadge } from '../../ui/badge';
import { EmptyState } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { OutcomeBadge } from '../reap/outcome-badge';

const MAX_ROWS = 10;
const NODE: Column<InCluster & { host: string }> = { id: 'host', header: 'Node', width: 120, value: placeOf };
const PID: Column<{ pid: number | null }> = {
  id: 'pid',
  header: 'PID',
  width: 80,
  numeric: true,
  value: ({ pid }) => pid,
};
const COMMAND: Column<{ args: string }> = {
  id: 'args',
  header: 'Command',
  width: 160,
  grow: 3,
  mono: true,
  phoneWidth: 160,
  value: ({ args }) => args,
};

function figure<Key extends string>(
  id: Key,
  header: string,
  format: (value: number | null) => string,
): Column<Record<Key, number | null>> {
  const look = format === formatDateTime ? { width: 166 } : { width: 90, numeric: true };
  return { id, header, ...look, value: (row) => row[id], cell: (row) => format(row[id]) };
}

const PROCESSES: Column<OwnProcess>[] = [
  { ...NODE, phoneWidth: 80 },
  PID,
  COMMAND,
  {
    id: 'verdict',
    header: 'Verdict',
    width: 110,
    phoneWidth: 100,
    value: ({ verdict }) => verdict,
    cell: ({ verdict }) => <VerdictBadge verdict={verdict} />,
  },
  figure('cpuPercent', 'CPU', formatPercent),
  figure('rssBytes', 'Memory', formatBytes),
  figure('ageSeconds', 'Age', formatDuration),
];

const ACTIONS: Column<OwnPast['actions'][number]>[] = [
  { ...figure('at', 'Time', formatDateTime), phoneWidth: 150 },
  NODE,
  COMMAND,
  { id: 'action', header: 'Action', width: 90, value: ({ action }) => action },
  { id: 'by', header: 'By', width: 100, value: ({ by }) => by },
  {
    id: 'outcome',
    header: 'Outcome',
    width: 126,
    value: ({ outcome }) => outcome,
    cell: ({ outcome }) => <OutcomeBadge outcome={outcome} />,
  },
  { id: 'why', header: 'Why', width: 230, grow: 3, value: ({ why }) => why },
  { ...PID, hidden: true },
];

const PAST_ROGUES: Column<OwnPast['rogues'][number]>[] = [
  { ...figure('firstSeenAt', 'First seen', formatDateTime), phoneWidth: 150 },
  figure('lastSeenAt', 'Last seen', formatDateTime),
  NODE,
  COMMAND,
  figure('cpuSeconds', 'CPU time', formatDuration),
];

export function OwnProcesses({ view: { processes, processCount } }: { view: OwnView }): ReactElement {
  return (
    <DataTable
      label="Your processes"
      toolbar={<h2>Running now</h2>}
      rows={processes}
      columns={PROCESSES}
      rowId={({ id }) => id}
      maxRows={MAX_ROWS}
      footer={processCount > processes.length ? `The ${formatCount(processes.length)} busiest` : undefined}
      empty={<EmptyState title="Nothing of yours is running">Your jobs and logins appear here.</EmptyState>}
    />
  );
}

export function OwnPastTables({ past }: { past: OwnPast }): ReactElement {
  return (
    <>
      <DataTable
        label="What was done"
        toolbar={<h2>Warned, limited or ended in the last 30 days</h2>}
        rows={past.actions.map((action, index) => ({ ...action, place: past.actions.length - index }))}
        columns={ACTIONS}
        rowId={({ place }) => String(place)}
        maxRows={MAX_ROWS}
        empty={<EmptyState title="Nothing">No warning, limit or reap of yours is on record.</EmptyState>}
      />
      {past.rogues.length > 0 && (
        <DataTable
          label="Earlier rogues"
          toolbar={<h2>Seen outside the scheduler in the last 30 days</h2>}
          rows={past.rogues}
          columns={PAST_ROGUES}
          rowId={({ id, firstSeenAt }) => `${id} ${firstSeenAt}`}
          maxRows={MAX_ROWS}
          empty={<EmptyState title="Nothing">All that you ran had an allocation.</EmptyState>}
        />
      )}
    </>
  );
}
