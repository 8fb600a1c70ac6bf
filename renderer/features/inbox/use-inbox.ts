import { useMemo, useState } from 'react';
import type { Inbox, INBOX_SORTS } from '../../../shared/contract/rogues';
import { type Query, useQuery } from '../../client/use-query';
import type { Sort } from '../../ui/table/column';
import { useSort } from '../../ui/table/use-sort';
import { useReapedRows } from '../reap/use-reaped-rows';
import { type InboxRow, inboxRows } from './inbox-rows';

const PAGE = 200;
const MOST_ROWS = 10_000;

const ORDERS: Record<string, (typeof INBOX_SORTS)[number]> = {
  cpuPercent: 'cpu',
  rssBytes: 'memory',
  ageSeconds: 'age',
  user: 'user',
};

interface InboxModel {
  inbox: Query<Inbox>;
  rows: readonly InboxRow[];
  sorting: { sort: Sort | null; onSort: (sort: Sort) => void };
  /** Tells the table when the rows on show answer a new choice of the admin's. */
  arrangement: string;
  /** Null once every row is listed. */
  showMore: (() => void) | null;
}

/** The engine's ranked groups, with the trees of the one open fold among them. */
export function useInbox(query: string, openKey: string | null): InboxModel {
  const [sort, setSort] = useSort('sort', null);
  const [limit, setLimit] = useState(PAGE);
  const inbox = useQuery('rogues.inbox', { query, limit, sort: ORDERS[sort?.column ?? ''] ?? 'rank' });
  const members = useQuery(
    'rogues.trees',
    { query, limit, group: openKey ?? '' },
    { enabled: openKey !== null },
  );

  const groups = inbox.data?.rows;
  const trees = members.superseded ? undefined : members.data?.rows;
  const arrangement = JSON.stringify([openKey, inbox.superseded, trees === undefined]);
  const rows = useReapedRows(
    useMemo(() => inboxRows(groups ?? [], openKey, trees ?? []), [groups, openKey, trees]),
    `${query} ${arrangement}`,
  );
  const total = Math.max(inbox.data?.total ?? 0, openKey === null ? 0 : (members.data?.total ?? 0));
  return {
    inbox,
    rows,
    // Each order runs one way, so choosing it again goes back to the ranking.
    sorting: { sort, onSort: (next) => setSort(next.column === sort?.column ? null : next) },
    arrangement,
    showMore: total > limit && limit < MOST_ROWS ? () => setLimit(Math.min(MOST_ROWS, 2 * limit)) : null,
  };
}
