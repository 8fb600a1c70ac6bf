import { SearchX } from 'lucide-react';
import { type ReactElement, type ReactNode, useContext, useMemo, useState } from 'react';
import { useText } from '../../state/choices';
import { InDialog } from '../dialog';
import { FilterInput } from '../fields';
import { KnownNote, useKnown } from '../known';
import { EmptyState, InEmptyTable } from '../states';
import { useNarrowWindow, usePhoneWindow, useWideWindow } from '../window-size';
import { filterRows, sortRows } from './arrange-rows';
import { type Column, columnsToShow, type Sort } from './column';
import { ExportMenu } from './export-menu';
import { Grid, ROW_HEIGHT, type RowBehaviour } from './grid';
import { useSort } from './use-sort';
import './table.css';

export interface DataTableProps<Row> extends RowBehaviour<Row> {
  /** Names the table for screen readers and its exported file. */
  label: string;
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  empty: ReactElement;
  defaultSort?: Sort;
  /** For rows that arrive sorted: the table only shows the order and asks for another. */
  sorting?: { sort: Sort | null; onSort: (sort: Sort) => void };
  selection?: { id: string | null; onSelect: (id: string) => void };
  /** The screen's main table takes the keys without having the focus. */
  primary?: boolean;
  filterable?: boolean;
  /** Shown above the rows, left of the export button. */
  toolbar?: ReactNode;
  footer?: ReactNode;
  /** Change it when the user's own choice rearranges `rows`, so that the pointer does not hold the old order. */
  arrangement?: string;
  /** Change it when the user asks for another list altogether, which starts at its top. */
  listing?: string;
  /** As tall as its rows, up to this many. Otherwise the table fills its column. */
  maxRows?: number;
  /** Every row for an export, where `rows` is only a page. */
  allRows?: () => Promise<readonly Row[]>;
}

const EMPTY_ROWS = 5;

export function DataTable<Row>(props: DataTableProps<Row>): ReactElement {
  const { label, rows, columns, rowId, sorting, selection, maxRows } = props;
  // The screen's main table has the short names in the address.
  const prefix = props.primary ? '' : `${label.toLowerCase().replaceAll(/\W+/g, '-')}-`;
  const inDialog = useContext(InDialog);
  const [filter, setFilter] = useText(inDialog || !props.filterable ? null : `${prefix}q`);
  const [ownSort, setOwnSort] = useSort(
    inDialog || sorting ? null : `${prefix}sort`,
    props.defaultSort ?? null,
  );
  const { known } = useKnown();
  const [ownSelection, setOwnSelection] = useState<string | null>(null);
  const [focused, setFocused] = useState(false);

  const localSort = sorting ? null : ownSort;
  const arranged = useMemo(
    () => sortRows(filterRows(rows, columns, filter), columns, localSort, rowId),
    [rows, columns, filter, localSort, rowId],
  );
  const [wide, narrow, phone] = [useWideWindow(), useNarrowWindow(), usePhoneWindow()];
  const shownColumns = useMemo(
    () => columnsToShow(columns, { wide, narrow, phone }),
    [columns, wide, narrow, phone],
  );
  const keyboard = props.primary === true || focused;
  const sort = sorting ? sorting.sort : ownSort;
  const height = maxRows && (1 + (Math.min(maxRows, rows.length) || EMPTY_ROWS)) * ROW_HEIGHT + 1;

  return (
    <div
      className={maxRows ? 'data-table' : 'data-table grow'}
      data-known={known}
      onFocus={() => setFocused(true)}
      onBlur={() => setFocused(false)}
    >
      <div className="table-toolbar row">
        {props.filterable && (
          <FilterInput label={`Filter ${label.toLowerCase()}`} value={filter} onChange={setFilter} />
        )}
        <div className="row grow">{props.toolbar}</div>
        <ExportMenu
          label={label}
          columns={columns}
          keyboard={keyboard}
          rows={props.allRows ?? (() => Promise.resolve(arranged))}
        />
      </div>
      <div className="table-rows" style={height ? { height, flex: 'none' } : undefined}>
        <Grid
          {...props}
          rows={arranged}
          columns={shownColumns}
          arrangement={props.arrangement ?? ''}
          listing={JSON.stringify([props.listing, filter, sort])}
          keyboard={keyboard}
          sort={sort}
          onSort={sorting?.onSort ?? setOwnSort}
          selectedId={selection ? selection.id : ownSelection}
          onSelect={selection?.onSelect ?? setOwnSelection}
          empty={
            rows.length === 0 ? (
              <InEmptyTable value>{props.empty}</InEmptyTable>
            ) : (
              <EmptyState icon={SearchX} title="Nothing matches the filter">
                Try fewer words, or press Esc in the filter to clear it.
              </EmptyState>
            )
          }
        />
      </div>
      {props.footer !== undefined && <div className="table-footer row muted small">{props.footer}</div>}
      {arranged.length > 0 && <KnownNote />}
    </div>
  );
}
