import { RotateCw } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Leftover, LeftoverList } from '../../../shared/contract/leftovers';
import { MAX_PAGE } from '../../../shared/contract/page';
import type { Coverage } from '../../../shared/contract/route';
import { formatCount, formatDateTime, plural } from '../../../shared/format';
import { placeOf } from '../../../shared/in-cluster';
import { formatSize, formatTotal, LEFTOVER_KINDS } from '../../../shared/leftovers';
import { call } from '../../client/bridge';
import { type Query, useQuery } from '../../client/use-query';
import { useText } from '../../state/choices';
import { useCommands } from '../../state/commands';
import { select, useSelection } from '../../state/navigation';
import { Button } from '../../ui/button';
import { FilterInput } from '../../ui/fields';
import { Page } from '../../ui/panel';
import { EmptyState, Loaded, Loading } from '../../ui/states';
import { useClusterColumn } from '../../ui/table/cluster-column';
import type { Column } from '../../ui/table/column';
import { DataTable } from '../../ui/table/data-table';
import { LeftoverPane } from './leftover-pane';

const MOST_ROWS = 500;

const idOf = (row: Leftover): string => `${placeOf(row)}:${row.uid}`;
const adviceOf = ({ withheld }: Leftover): string => withheld ?? 'Select for the command';

const COLUMNS: Column<Leftover>[] = [
  { id: 'host', header: 'Node', width: 90, phoneWidth: 90, grow: 1, value: ({ host }) => host },
  { id: 'user', header: 'User', width: 110, phoneWidth: 110, grow: 1, value: ({ user }) => user },
  {
    id: 'bytes',
    header: 'Total',
    width: 92,
    phoneWidth: 92,
    numeric: true,
    value: ({ bytes }) => bytes,
    cell: formatTotal,
  },
  ...LEFTOVER_KINDS.map(({ kind, title, field }): Column<Leftover> => ({
    id: field,
    header: title,
    width: 92,
    numeric: true,
    value: (row) => row[field],
    cell: (row) => formatSize(row[field], !row.unmeasured.includes(kind)),
  })),
  {
    id: 'unmeasured',
    header: 'Not read whole',
    width: 0,
    hidden: true,
    value: (row) => row.unmeasured.join(' '),
  },
  {
    id: 'changedAt',
    header: 'Last changed',
    width: 160,
    wideOnly: true,
    value: (row) => formatDateTime(row.changedAt),
  },
  { id: 'removal', header: 'Removal', width: 200, grow: 4, value: adviceOf },
  { id: 'command', header: 'Command', width: 0, hidden: true, value: ({ command }) => command },
];

/** The list names the nodes in its own gaps, which say more than the reply's. */
function withOwnGaps(query: Query<LeftoverList>): Query<LeftoverList> {
  const gaps = query.data?.gaps ?? [];
  const coverage: Coverage = { at: query.coverage?.at ?? 0, known: 'part', asOf: null, gaps };
  return gaps.length === 0 ? query : { ...query, coverage };
}

async function everyRow(text: string): Promise<Leftover[]> {
  const reply = await call('leftovers.list', { text, limit: MAX_PAGE });
  if (!reply.ok) throw new Error(reply.message);
  return reply.value.rows;
}

export function LeftoversScreen(): ReactElement {
  const [text, setText] = useText('q');
  const query = useQuery('leftovers.list', { text, limit: MOST_ROWS }, { intervalMs: 2000 });
  const columns = useClusterColumn(COLUMNS);
  const selectedId = useSelection();
  const selected = query.data?.rows.find((row) => idOf(row) === selectedId);
  const reading = query.data?.reading ?? 0;
  const readAgain = (): void => void call('leftovers.list', { again: true, limit: 0 }).then(query.askAgain);
  useCommands('Leftovers', [
    { id: 'leftovers.again', title: 'Read the nodes again', keys: ['r'], run: readAgain },
  ]);
  return (
    <Page
      title="Leftovers"
      subtitle={
        <span className="truncate">
          {reading > 0
            ? `Reading ${plural(reading, 'node')}…`
            : 'Shared memory and temporary files of users with no job there'}
        </span>
      }
      actions={
        <Button icon={RotateCw} disabled={reading > 0} onClick={readAgain}>
          Read again
        </Button>
      }
    >
      <Loaded query={withOwnGaps(query)}>
        {({ rows, total, bytes }) => (
          <DataTable
            label="Leftovers"
            rows={rows}
            columns={columns}
            rowId={idOf}
            selection={{ id: selectedId, onSelect: select }}
            primary
            allRows={() => everyRow(text)}
            toolbar={
              <FilterInput
                label="Filter leftovers"
                placeholder="Node or user"
                value={text}
                onChange={setText}
              />
            }
            footer={
              <span className="grow">
                {total > rows.length && `The largest ${formatCount(rows.length)} of ${formatCount(total)}. `}
                {total > 0 &&
                  `In all: ${formatSize(
                    bytes,
                    rows.every(({ unmeasured }) => unmeasured.length === 0),
                  )}. `}
                Rackwarden removes no file.
              </span>
            }
            empty={
              reading > 0 ? (
                <Loading>Reading the nodes…</Loading>
              ) : (
                <EmptyState title={text === '' ? 'No leftovers' : 'No node or user matches'}>
                  {text === '' ? 'Nodes are read every 15 minutes while this is open.' : 'Change the filter.'}
                </EmptyState>
              )
            }
          />
        )}
      </Loaded>
      {selected && <LeftoverPane row={selected} onClose={() => select(null)} />}
    </Page>
  );
}
