import { type ReactElement, useMemo } from 'react';
import type { Inbox } from '../../../shared/contract/rogues';
import { formatBytes, formatDecimal, plural } from '../../../shared/format';
import { allRows } from '../../client/all-rows';
import { call } from '../../client/bridge';
import { useReadOnly } from '../../client/use-session';
import { setChoices, useText } from '../../state/choices';
import { useCommands } from '../../state/commands';
import { select, useSelection } from '../../state/navigation';
import { Button } from '../../ui/button';
import { FilterInput } from '../../ui/fields';
import { Sourced } from '../../ui/known';
import { useClusterColumn } from '../../ui/table/cluster-column';
import { DataTable } from '../../ui/table/data-table';
import { MarkedBar } from '../../ui/table/marked-bar';
import { QueryNotice } from '../../ui/table/query-notice';
import { useMarks } from '../../ui/table/use-marks';
import { obstacleOf } from '../reap/obstacle';
import { type Reapable, useReapCommands } from '../reap/use-reap-commands';
import { obstacleOfRow, reapRow, reviewRows, showOnNode } from './inbox-actions';
import { inboxColumns } from './inbox-columns';
import { type InboxRow, inboxRows, isFold } from './inbox-rows';
import { NoRogues } from './no-rogues';
import { RoguePane } from './rogue-pane';
import { useInbox } from './use-inbox';

function describeInbox({ treeCount, processCount, holdings, snoozedTrees }: Inbox): string {
  const held = [`${formatDecimal(holdings.cpuPercent / 100)} cores`, formatBytes(holdings.rssBytes)];
  if (holdings.gpus > 0) held.push(plural(holdings.gpus, 'GPU'));
  const snoozed = snoozedTrees > 0 ? `; ${plural(snoozedTrees, 'more tree')} snoozed` : '';
  return `${plural(processCount, 'process')} in ${plural(treeCount, 'tree')}, holding ${held.join(', ')}${snoozed}`;
}

export function InboxTable({
  query,
  onQuery,
}: {
  query: string;
  onQuery: (query: string) => void;
}): ReactElement {
  const [unfolded, setUnfolded] = useText('open');
  const openKey = unfolded || null;
  const { inbox, rows, sorting, arrangement, showMore } = useInbox(query, openKey);
  const readOnly = useReadOnly();
  const view = useMemo(() => ({ query, readOnly, stale: inbox.stale }), [query, readOnly, inbox.stale]);
  const ownColumns = useMemo(
    () => inboxColumns(view, ({ kind, id }) => setChoices({ open: kind === 'fold' ? id : undefined })),
    [view],
  );

  const columns = useClusterColumn(ownColumns);
  const selectedId = useSelection();
  const selected = rows.find(({ id }) => id === selectedId);
  const marks = useMarks(query);
  const marked = rows.filter(({ id }) => marks.ids.has(id));
  const bulk: Reapable = {
    obstacle: obstacleOf({ ...view, viewOnly: false }),
    reap: () => reviewRows(marked, query, 'strict', marks.clear),
    review: (manner) => reviewRows(marked, query, manner, marks.clear),
  };
  const single: Reapable | undefined = selected && {
    obstacle: obstacleOfRow(selected, view),
    reap: () => reapRow(selected, query),
    review: (manner) => reviewRows([selected], query, manner),
  };
  const manners = useReapCommands(marked.length > 0 ? bulk : null, single ?? null);

  function open(row: InboxRow): void {
    if (isFold(row)) setUnfolded(row.kind === 'fold' ? row.id : '');
    else showOnNode(row);
  }
  useCommands('Table', [
    {
      id: 'tree.expand',
      title: 'Unfold',
      keys: ['l', 'ArrowRight'],
      keyOnly: true,
      run: () => selected?.kind === 'fold' && open(selected),
    },
    {
      id: 'tree.collapse',
      title: 'Fold',
      keys: ['h', 'ArrowLeft'],
      keyOnly: true,
      run: () => setUnfolded(''),
    },
  ]);

  return (
    <Sourced query={inbox}>
      <DataTable
        label="Rogues"
        rows={rows}
        columns={columns}
        rowId={({ id }) => id}
        rowTone={({ tree }) => (inbox.stale || tree.stale ? 'stale' : undefined)}
        primary
        ordered={openKey !== null}
        sorting={sorting}
        listing={query}
        arrangement={arrangement}
        selection={{ id: selectedId, onSelect: select }}
        marks={marks}
        onOpen={open}
        allRows={async () =>
          inboxRows(await allRows((page) => call('rogues.inbox', { query, ...page })), null, [])
        }
        toolbar={
          <>
            <FilterInput
              label="Filter rogues"
              placeholder="Filter: user:u2001 cpu>50"
              value={query}
              onChange={onQuery}
            />
            <MarkedBar count={marked.length} onClear={marks.clear}>
              <Button variant="danger-quiet" disabled={bulk.obstacle !== null} onClick={bulk.reap}>
                Reap marked…
              </Button>
            </MarkedBar>
          </>
        }
        footer={
          <>
            <span className="grow truncate">
              {inbox.data && inbox.data.treeCount + inbox.data.snoozedTrees > 0 && describeInbox(inbox.data)}
            </span>
            {showMore && (
              <Button small onClick={showMore}>
                Show more
              </Button>
            )}
            {sorting.sort === null && (
              <span className="not-on-phone">Ranked by jobs stalled, GPUs, then cores and memory</span>
            )}
          </>
        }
        empty={
          <QueryNotice query={inbox}>
            <NoRogues filtered={query.trim() !== ''} />
          </QueryNotice>
        }
      />
      {selected && <RoguePane row={selected} obstacle={obstacleOfRow(selected, view)} manners={manners} />}
    </Sourced>
  );
}
