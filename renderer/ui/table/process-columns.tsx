import { isShortLived } from '../../../shared/short-lived';
import { Gpu, Pause, TriangleAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import type { ProcessSort } from '../../../shared/contract/processes';
import { PROCESS_FIGURES } from '../../../shared/figures';
import { formatDuration } from '../../../shared/format';
import type { ProcessView } from '../../../shared/process';
import type { ProcessFlag } from '../../../shared/verdict';
import { Badge, VerdictBadge } from '../badge';
import type { Column, Sort } from './column';
import { declaredColumns } from './declared-columns';
import { figureColumn } from './figure-column';

const FLAGS: Record<ProcessFlag, { label: string; word: string; title: string }> = {
  'outside-job-limits': {
    label: 'outside job limits',
    word: 'outside',
    title: 'Its owner has a job here, but it runs outside that job’s container',
  },
  'foreign-gpu': {
    label: 'another job’s GPU',
    word: 'foreign',
    title: 'It holds a GPU that was granted to someone else’s job',
  },
};

interface ProcessFlagsProps {
  process: ProcessView;
  /** For a row, where words would crowd out the command. */
  terse?: boolean;
}

export function ProcessFlags({ process: { gpus, flags, state }, terse }: ProcessFlagsProps): ReactElement {
  return (
    <>
      {gpus.length > 0 && <Badge icon={Gpu}>GPU {gpus.map(({ index }) => index).join(', ')}</Badge>}
      {state === 'T' && <Badge icon={Pause}>paused</Badge>}
      {flags.map((flag) => (
        <Badge key={flag} tone="warning" icon={TriangleAlert} title={FLAGS[flag].title}>
          {terse ? FLAGS[flag].word : FLAGS[flag].label}
        </Badge>
      ))}
    </>
  );
}

export const PROCESS_FIGURE_COLUMNS = declaredColumns(
  PROCESS_FIGURES,
  (process: ProcessView, name) => process[name],
);

/** The ids are the names in exports. */
export const PROCESS_COLUMNS = {
  host: { id: 'host', header: 'Node', width: 104, value: ({ host }) => host },
  pid: {
    id: 'pid',
    header: 'PID',
    width: 74,
    numeric: true,
    sortKey: 'N',
    value: ({ pid }) => (isShortLived({ pid }) ? null : pid),
  },
  user: { id: 'user', header: 'User', width: 114, value: ({ user }) => user },
  verdict: {
    id: 'verdict',
    header: 'Verdict',
    width: 98,
    value: ({ verdict }) => verdict,
    cell: ({ verdict, explanation }) => <VerdictBadge verdict={verdict} title={explanation} />,
  },
  command: { id: 'args', header: 'Command', width: 180, grow: 3, mono: true, value: ({ args }) => args },
  age: figureColumn(
    { id: 'ageSeconds', header: 'Age', width: 78 },
    ({ ageSeconds }) => ageSeconds,
    formatDuration,
  ),
  evidence: {
    id: 'explanation',
    header: 'Evidence',
    width: 260,
    grow: 2,
    wideOnly: true,
    sortable: false,
    value: ({ explanation }) => explanation,
  },
  reason: { id: 'reason', header: 'Reason', width: 0, hidden: true, value: ({ reason }) => reason },
  identity: { id: 'id', header: 'Identity', width: 0, hidden: true, value: ({ id }) => id },
} satisfies Record<string, Column<ProcessView>>;

const ENGINE_ORDERS: Record<string, ProcessSort> = {
  host: 'host',
  user: 'user',
  verdict: 'verdict',
  args: 'command',
  cpuPercent: 'cpu',
  subtreeCpuPercent: 'cpu',
  rssBytes: 'memory',
  subtreeRssBytes: 'memory',
  ageSeconds: 'age',
};

export function engineOrderOf({ column, descending }: Sort): { sort: ProcessSort; descending: boolean } {
  return { sort: ENGINE_ORDERS[column] ?? 'pid', descending };
}
