import { messageOf } from '../../../shared/errors';
import { describeHeldBack } from '../../../shared/held-back';
import { placeOf } from '../../../shared/in-cluster';
import { isShortLived } from '../../../shared/short-lived';
import { allRows } from '../../client/all-rows';
import { call } from '../../client/bridge';
import { navigateFrom } from '../../state/navigation';
import { showToast } from '../../state/toasts';
import type { Manner } from '../reap/manner';
import { type Obstacle, obstacleOf } from '../reap/obstacle';
import { startReap } from '../reap/quick-reaps';
import { openReapDialog } from '../reap/reap-dialog';
import { type InboxRow, isFold } from './inbox-rows';

/** What every row of the inbox shares. */
export interface InboxView {
  query: string;
  readOnly: boolean;
  stale: boolean;
}

/** A fold's own nodes are looked at in its dialog, which lists those that must be left alone. */
export function obstacleOfRow(row: InboxRow, { readOnly, stale }: InboxView): Obstacle | null {
  const single = !isFold(row);
  if (isShortLived(row.tree.root)) return 'No process';
  return obstacleOf({
    readOnly,
    cluster: row.cluster,
    stale: stale || (single && row.tree.stale),
    viewOnly: single && row.tree.viewOnly,
  });
}

async function processIdsOf(rows: readonly InboxRow[], query: string): Promise<string[]> {
  const chosen = rows.filter((row) => !isFold(row)).map(({ tree }) => tree);
  for (const { group } of rows.filter(isFold))
    chosen.push(...(await allRows((page) => call('rogues.trees', { query, group: group.key, ...page }))));
  return [...new Set(chosen.flatMap(({ ids }) => ids))];
}

export function reviewRows(
  rows: readonly InboxRow[],
  query: string,
  manner: Manner,
  onDone?: () => void,
): void {
  const bulk = rows.length > 1 || rows.some(isFold);
  const heldBack = bulk ? null : rows[0]?.tree.heldBack;
  const caution = heldBack ? describeHeldBack(heldBack) : undefined;
  processIdsOf(rows, query).then(
    (ids) =>
      ids.length > 0
        ? openReapDialog({ selection: { kind: 'ids', ids, bulk }, manner, caution, onDone })
        : showToast('warning', 'Nothing is left to act on.'),
    (error: unknown) => showToast('warning', messageOf(error)),
  );
}

/** One tree goes after a countdown. Several get the dialog, and so does one that a bulk reap would leave. */
export function needsReview(row: InboxRow): boolean {
  return isFold(row) || (row.tree.heldBack?.from ?? 'rules') !== 'rules';
}

export function reapRow(row: InboxRow, query: string): void {
  if (needsReview(row)) reviewRows([row], query, 'strict');
  else
    startReap({
      id: row.id,
      label: `${row.group.command} on ${placeOf(row.tree)}`,
      processIds: row.tree.ids,
    });
}

export function showOnNode({ tree }: InboxRow): void {
  navigateFrom(tree, 'nodes', tree.host, tree.lead.id);
}
