import type { ReactElement } from 'react';
import type { AuditEntry } from '../../../shared/contract/reap';
import { formatDateTime } from '../../../shared/format';
import { useQuery } from '../../client/use-query';
import { navigateWith } from '../../state/navigation';
import { Link } from '../../ui/button';
import { EmptyState, Loaded } from '../../ui/states';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { OutlookTable } from '../policy/outlook-table';

const POLL = { intervalMs: 3000 };

const COLUMNS: Column<AuditEntry>[] = [
  { id: 'at', header: 'Time', width: 160, value: ({ at }) => formatDateTime(at) },
  {
    id: 'rule',
    header: 'Rule',
    width: 90,
    grow: 1,
    value: ({ operator }) => operator.replace(/^policy:?/, ''),
  },
  { id: 'action', header: 'Would', width: 70, value: ({ action }) => action },
  { id: 'host', header: 'Node', width: 84, value: ({ host }) => host },
  { id: 'user', header: 'User', width: 112, value: ({ user }) => user },
  { id: 'args', header: 'Command', width: 120, grow: 3, mono: true, value: ({ args }) => args },
  { id: 'detail', header: 'But', width: 110, grow: 3, value: ({ detail }) => detail },
];

/** What the rules make of today's rogues, and what they recorded in shadow mode. */
export function RulesAtWork(): ReactElement {
  const recorded = useQuery('audit.query', { event: 'shadow' }, POLL).data?.entries ?? [];
  return (
    <>
      <Loaded query={useQuery('enforcement.outlook', {}, POLL)}>
        {(outlook) => <OutlookTable outlook={outlook} maxRows={8} />}
      </Loaded>
      {recorded.length > 0 && (
        <DataTable
          label="Shadow mode"
          toolbar={<h2>What shadow mode would have done</h2>}
          rows={recorded}
          columns={COLUMNS}
          rowId={({ sequence }) => String(sequence)}
          maxRows={6}
          footer={
            <Link onClick={() => navigateWith('audit', { event: 'shadow' })}>
              All of it, in the audit log
            </Link>
          }
          empty={<EmptyState title="Nothing">A rule in shadow mode records here.</EmptyState>}
        />
      )}
    </>
  );
}
