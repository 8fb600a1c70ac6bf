import { type ReactElement, type ReactNode, useMemo } from 'react';
import type { Page } from '../../../shared/contract/page';
import { placeOf } from '../../../shared/in-cluster';
import type { ProcessView } from '../../../shared/process';
import { select, useSelection } from '../../state/navigation';
import { Button } from '../../ui/button';
import { Sourced } from '../../ui/known';
import type { Column } from '../../ui/table/column';
import { DataTable, type DataTableProps } from '../../ui/table/data-table';
import { MarkedBar } from '../../ui/table/marked-bar';
import { QueryNotice } from '../../ui/table/query-notice';
import { useMarks } from '../../ui/table/use-marks';
import type { RowWindow } from '../../ui/table/use-row-window';
import type { Manner } from '../reap/manner';
import type { Obstacle } from '../reap/obstacle';
import { startReap } from '../reap/quick-reaps';
import { REAP_COLUMN, ReapControl } from '../reap/reap-control';
import { openReapDialog } from '../reap/reap-dialog';
import { type Reapable, useReapCommands } from '../reap/use-reap-commands';
import { useReapedRows } from '../reap/use-reaped-rows';
import { ProcessPane } from './process-pane';
import { useSelectedRow } from './use-selected-row';

const NO_ROWS: never[] = [];
const TONES = { rogue: 'danger', unknown: 'warning' } as const;

function review(ids: string[], manner: Manner, onDone?: () => void): void {
  openReapDialog({ selection: { kind: 'ids', ids }, manner, onDone });
}

/** Only a rogue goes in one click; any other verdict needs the dialog and its override. */
function reap({ id, name, cluster, host, verdict }: ProcessView): void {
  if (verdict === 'rogue')
    startReap({ id, label: `${name} on ${placeOf({ cluster, host })}`, processIds: [id] });
  else review([id], 'strict');
}

type Passed<Row> = Pick<
  DataTableProps<Row>,
  'columns' | 'listing' | 'arrangement' | 'sorting' | 'ordered' | 'onOpen' | 'allRows' | 'footer' | 'empty'
>;

interface ProcessTableProps<Row> extends Passed<Row> {
  page: RowWindow<Page<Row> | null>;
  reveal?: number | null;
  /** By `placeOf`. */
  obstacleOn: (place: string) => Obstacle | null;
  toolbar: ReactNode;
}

/** Processes paged in the engine, with all that can be done to them. The node screen and the search share it. */
export function ProcessTable<Row extends ProcessView>(props: ProcessTableProps<Row>): ReactElement {
  const { page, reveal, arrangement, obstacleOn, columns, toolbar, empty, ...passed } = props;
  const pageShown = JSON.stringify([arrangement, page.asked, page.superseded]);
  const rows = useReapedRows(page.data?.rows ?? NO_ROWS, `${props.listing} ${pageShown}`);
  const withReap = useMemo<Column<Row>[]>(
    () => [
      ...columns,
      {
        ...REAP_COLUMN,
        cell: (row, gone) => (
          <ReapControl
            id={row.id}
            obstacle={obstacleOn(placeOf(row))}
            onReap={row.verdict === 'rogue' && !gone ? () => reap(row) : null}
          />
        ),
      },
    ],
    [columns, obstacleOn],
  );

  const selectedId = useSelection();
  const selected = useSelectedRow(rows, selectedId);
  const marks = useMarks(props.listing ?? '');
  const bulk: Reapable = {
    // The dialog lists the marked processes that their node will not let go.
    obstacle: null,
    reap: () => review([...marks.ids], 'strict', marks.clear),
    review: (manner) => review([...marks.ids], manner, marks.clear),
  };
  const single: Reapable | undefined = selected && {
    obstacle: obstacleOn(placeOf(selected)),
    reap: () => reap(selected),
    review: (manner) => review([selected.id], manner),
  };
  const manners = useReapCommands(marks.ids.size > 0 ? bulk : null, single ?? null);

  return (
    <Sourced query={page}>
      <DataTable
        {...passed}
        label="Processes"
        rows={rows}
        columns={withReap}
        rowId={({ id }) => id}
        rowTone={({ cluster, host, verdict }) =>
          obstacleOn(placeOf({ cluster, host })) === 'Stale'
            ? 'stale'
            : verdict === 'rogue' || verdict === 'unknown'
              ? TONES[verdict]
              : undefined
        }
        primary
        window={{
          offset: page.data?.offset ?? 0,
          total: page.data?.total ?? 0,
          onScroll: page.onScroll,
          reveal,
        }}
        arrangement={pageShown}
        selection={{ id: selectedId, onSelect: select }}
        marks={marks}
        toolbar={
          <>
            {toolbar}
            <MarkedBar count={marks.ids.size} onClear={marks.clear}>
              <Button variant="danger-quiet" onClick={bulk.reap}>
                Reap marked…
              </Button>
            </MarkedBar>
          </>
        }
        empty={<QueryNotice query={page}>{empty}</QueryNotice>}
      />
      {selected && (
        <ProcessPane listed={selected} obstacle={obstacleOn(placeOf(selected))} manners={manners} />
      )}
    </Sourced>
  );
}
