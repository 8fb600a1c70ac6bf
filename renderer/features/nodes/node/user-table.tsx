import type { ReactElement } from 'react';
import type { UserSummary } from '../../../../shared/contract/processes';
import { formatBytes, formatCount, formatPercent } from '../../../../shared/format';
import type { Verdict } from '../../../../shared/verdict';
import { useQuery } from '../../../client/use-query';
import { navigate } from '../../../state/navigation';
import { EmptyState, Loaded } from '../../../ui/states';
import type { Column } from '../../../ui/table/column';
import { DataTable } from '../../../ui/table/data-table';
import { figureColumn } from '../../../ui/table/figure-column';
import { linkColumn } from '../../../ui/table/link-column';

const HEADERS: [Verdict, string][] = [
  ['rogue', 'Rogue'],
  ['unknown', 'Unknown'],
  ['reserved', 'Reserved'],
  ['managed', 'Managed'],
  ['exempt', 'Exempt'],
];

const COLUMNS: Column<UserSummary>[] = [
  linkColumn(
    { id: 'user', header: 'User', width: 140 },
    ({ user }) => user,
    ({ user }) => navigate('users', user),
  ),
  ...HEADERS.flatMap(([verdict, header]): Column<UserSummary>[] => [
    {
      id: verdict,
      header,
      width: 120,
      numeric: true,
      value: ({ counts }) => counts[verdict],
      cell: ({ counts, javaCounts }) => (
        <>
          {javaCounts[verdict] > 0 && (
            <span className="muted small">{formatCount(javaCounts[verdict])} Java of</span>
          )}
          <span className={counts[verdict] === 0 ? 'muted' : undefined}>{formatCount(counts[verdict])}</span>
        </>
      ),
    },
    {
      id: `${verdict}Java`,
      header,
      width: 0,
      numeric: true,
      hidden: true,
      value: ({ javaCounts }) => javaCounts[verdict],
    },
  ]),
  figureColumn(
    { id: 'cpuPercent', header: 'CPU', width: 90, sortKey: 'P' },
    ({ holdings }) => holdings.cpuPercent,
    formatPercent,
  ),
  figureColumn(
    { id: 'rssBytes', header: 'Memory', width: 100, sortKey: 'M' },
    ({ holdings }) => holdings.rssBytes,
    formatBytes,
  ),
];

export function UserTable({ host }: { host: string }): ReactElement {
  return (
    <Loaded query={useQuery('processes.users', { host })}>
      {(users) => (
        <DataTable
          label="Users"
          rows={users}
          columns={COLUMNS}
          rowId={({ user }) => user}
          rowTone={({ counts }) => (counts.rogue > 0 ? 'danger' : undefined)}
          primary
          filterable
          onOpen={({ user }) => navigate('users', user)}
          empty={
            <EmptyState title="No user runs anything here">System processes are under Processes.</EmptyState>
          }
        />
      )}
    </Loaded>
  );
}
