import type { ReactElement } from 'react';
import type { Standing } from '../../../shared/contract/limits';
import { formatDateTime } from '../../../shared/format';
import { qualified } from '../../../shared/in-cluster';
import { describeStanding } from '../../../shared/limits';
import { useQuery } from '../../client/use-query';
import { navigateFrom } from '../../state/navigation';
import { Page } from '../../ui/panel';
import { Callout, EmptyState, Loaded } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { linkColumn } from '../../ui/table/link-column';
import { LimitTable } from './limit-table';
import { UndoButton } from './undo-button';

const nameOf = ({ cluster, user }: Standing): string =>
  cluster === undefined ? user : qualified(cluster, user);
const openUser = (row: Standing): void => navigateFrom(row, 'users', row.user);

const COLUMNS: Column<Standing>[] = [
  { ...linkColumn({ id: 'user', header: 'User', width: 120 }, nameOf, openUser), grow: 0 },
  { id: 'step', header: 'Step', width: 130, value: describeStanding },
  {
    id: 'offence',
    header: 'Last offence',
    width: 200,
    grow: 1,
    value: ({ offences: [last] }) =>
      last ? `${formatDateTime(last.at)} on ${last.host}: ${last.action}` : null,
  },
  { id: 'fadesAt', header: 'Steps back at', width: 160, value: ({ fadesAt }) => formatDateTime(fadesAt) },
  {
    id: 'forgive',
    header: 'Forgive',
    width: 90,
    numeric: true,
    cell: ({ user, cluster }, gone) => !gone && <UndoButton user={user} cluster={cluster} />,
  },
];

export function LimitsScreen(): ReactElement {
  return (
    <Page title="Limits" subtitle="Who is slowed down, and for how long">
      <Loaded query={useQuery('limits.list', {})}>
        {({ limits, standings, attended }) => (
          <>
            {!attended && limits.length > 0 && (
              <Callout>This console is read-only, and no service runs that would end these on time.</Callout>
            )}
            <LimitTable limits={limits} primary />
            <DataTable
              label="Steps"
              toolbar={<h2>Offences on login nodes</h2>}
              rows={standings}
              columns={COLUMNS}
              rowId={nameOf}
              onOpen={openUser}
              maxRows={12}
              empty={
                <EmptyState title="Nobody has an offence">
                  The policy’s enforcement.escalation says what happens to users who overuse a login node.
                </EmptyState>
              }
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}
