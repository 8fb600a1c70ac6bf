import type { ReactElement } from 'react';
import type { UserRow } from '../../../shared/contract/dashboard';
import { formatCount, plural } from '../../../shared/format';
import { useQuery } from '../../client/use-query';
import { navigate, type ScreenProps, select, useSelection } from '../../state/navigation';
import { Page } from '../../ui/panel';
import { EmptyState, Loaded } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { figureColumn } from '../../ui/table/figure-column';
import { linkColumn } from '../../ui/table/link-column';
import { usageColumns } from '../jobs/usage-columns';
import { GPU_COLUMN, seenOf, VERDICT_COLUMNS } from './footprint-columns';
import { UserPage } from './user-page';

const nameOf = ({ user }: UserRow): string => user;
const openUser = ({ user }: UserRow): void => navigate('users', user);

const COLUMNS: Column<UserRow>[] = [
  linkColumn({ id: 'user', header: 'User', width: 116 }, nameOf, openUser),
  ...VERDICT_COLUMNS,
  figureColumn({ id: 'nodes', header: 'Nodes', width: 68 }, (row) => row.hostCount, formatCount),
  figureColumn({ id: 'runningJobs', header: 'Jobs', width: 60 }, (row) => row.runningJobs, formatCount),
  figureColumn(
    { id: 'pendingJobs', header: 'Pending', width: 0, hidden: true },
    (row) => row.pendingJobs,
    formatCount,
  ),
  ...usageColumns<UserRow>(
    'Cores',
    (row) => seenOf(row, row.holdings.cpuPercent / 100),
    (row) => row.allocatedCores,
  ),
  ...usageColumns<UserRow>(
    'Bytes',
    (row) => seenOf(row, row.holdings.rssBytes),
    (row) => row.allocatedBytes,
  ),
  GPU_COLUMN,
];

function UserList(): ReactElement {
  const users = useQuery('dashboard.users', {}, { intervalMs: 3000 });
  const selected = useSelection();
  const withRogues = users.data?.filter(({ counts }) => counts.rogue > 0).length ?? 0;
  return (
    <Page
      title="Users"
      subtitle={users.data && `${plural(users.data.length, 'user')}, ${formatCount(withRogues)} with rogues`}
    >
      <Loaded query={users}>
        {(rows) => (
          <DataTable
            label="Users"
            rows={rows}
            columns={COLUMNS}
            rowId={nameOf}
            onOpen={openUser}
            selection={{ id: selected, onSelect: select }}
            primary
            filterable
            empty={
              <EmptyState title="No user has a process or a job">
                Users appear as their nodes become live.
              </EmptyState>
            }
          />
        )}
      </Loaded>
    </Page>
  );
}

export function UsersScreen({ subject }: ScreenProps): ReactElement {
  return subject === null ? <UserList /> : <UserPage user={subject} />;
}
