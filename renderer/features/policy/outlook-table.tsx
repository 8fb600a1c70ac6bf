import type { ReactElement } from 'react';
import type { RuleOutlook } from '../../../shared/contract/enforcement';
import { formatCount, plural } from '../../../shared/format';
import { EmptyState } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';

const VERBS = { notify: 'Report', warn: 'Warn', reap: 'Reap', limit: 'Limit' };

function describeTake({ action, taken, processCount, job }: RuleOutlook): string {
  if (action === null || taken === 0) return 'Leave';
  if (job !== undefined) return `${VERBS[action]} the job`;
  return `${VERBS[action]} ${formatCount(taken)}${taken < processCount ? ` of ${formatCount(processCount)}` : ''}`;
}

const COLUMNS: Column<RuleOutlook>[] = [
  { id: 'command', header: 'Command', width: 140, grow: 2, mono: true, value: ({ command }) => command },
  { id: 'user', header: 'User', width: 112, value: ({ user }) => user },
  { id: 'host', header: 'Node', width: 84, value: ({ host }) => host },
  { id: 'rule', header: 'Rule', width: 100, grow: 1, value: ({ ruleName }) => ruleName },
  { id: 'take', header: 'Would', width: 110, value: describeTake },
  { id: 'left', header: 'Why any are left', width: 170, grow: 4, value: ({ left }) => left },
];

export function describeTakes(outlook: readonly RuleOutlook[]): string {
  const trees = outlook.filter(({ taken, job }) => taken > 0 && job === undefined);
  const jobs = outlook.filter(({ job }) => job !== undefined);
  const processCount = trees.reduce((sum, { taken }) => sum + taken, 0);
  const ofTrees = `${plural(processCount, 'process')} in ${plural(trees.length, 'tree')}`;
  if (jobs.length === 0) return ofTrees;
  return `${trees.length > 0 ? `${ofTrees} and ` : ''}${plural(jobs.length, 'job')}`;
}

export function OutlookTable({
  outlook,
  maxRows,
}: {
  outlook: readonly RuleOutlook[];
  maxRows: number;
}): ReactElement {
  return (
    <DataTable
      label="What the rules would do"
      toolbar={<h2>The rules would take {describeTakes(outlook)} now</h2>}
      rows={outlook}
      columns={COLUMNS}
      rowId={({ id }) => id}
      maxRows={maxRows}
      empty={
        <EmptyState title="There is no rogue to try them on">
          Rules apply to whatever turns rogue from now on.
        </EmptyState>
      }
    />
  );
}
