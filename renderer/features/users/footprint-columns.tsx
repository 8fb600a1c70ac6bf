import { OctagonAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import type { UserRow } from '../../../shared/contract/dashboard';
import type { UserSummary } from '../../../shared/contract/processes';
import { formatCount } from '../../../shared/format';
import { Badge } from '../../ui/badge';
import type { Column } from '../../ui/table/column';
import { figureColumn } from '../../ui/table/figure-column';

function Count({
  summary,
  verdict,
}: {
  summary: UserSummary;
  verdict: 'rogue' | 'reserved' | 'managed';
}): ReactElement {
  const [count, java] = [summary.counts[verdict], summary.javaCounts[verdict]];
  const text = `${formatCount(count)}${java > 0 ? ` (${formatCount(java)} Java)` : ''}`;
  if (verdict === 'rogue' && count > 0)
    return (
      <Badge tone="danger" icon={OctagonAlert}>
        {text}
      </Badge>
    );
  return <span className={count === 0 ? 'muted' : 'truncate'}>{text}</span>;
}

/** Processes by verdict, with Java counted apart. */
export const VERDICT_COLUMNS = (
  [
    ['rogue', 'Rogue', 96],
    ['reserved', 'Reserved', 92],
    ['managed', 'Managed', 128],
  ] as const
).flatMap(([verdict, header, width]): Column<UserSummary>[] => [
  {
    id: verdict,
    header,
    width,
    grow: 1,
    numeric: true,
    value: ({ counts }) => counts[verdict],
    cell: (summary) => <Count summary={summary} verdict={verdict} />,
  },
  figureColumn(
    { id: `${verdict}Java`, header: 'Java', width: 0, hidden: true },
    ({ javaCounts }) => javaCounts[verdict],
    formatCount,
  ),
]);

export const GPU_COLUMN = figureColumn<UserSummary>(
  { id: 'gpus', header: 'GPUs', width: 64 },
  ({ holdings }) => holdings.gpus,
  formatCount,
);

/** Of a user who has running jobs and no process in sight, nothing was measured. */
export function seenOf({ hostCount, runningJobs }: UserRow, figure: number): number | null {
  return hostCount === 0 && runningJobs > 0 ? null : figure;
}
