import { useVirtualizer } from '@tanstack/react-virtual';
import {
  type CSSProperties,
  type MouseEvent,
  type ReactElement,
  useEffect,
  useEffectEvent,
  useId,
  useRef,
  useState,
} from 'react';
import type { Tone } from '../tone';
import type { Column, Sort } from './column';
import { isLagging, type RowRange, rowsToDraw } from './row-ranges';
import { TableCells } from './table-cells';
import { TableHead } from './table-head';
import { useHeldRows } from './use-held-rows';
import { focusControl, useOneTabStop } from './use-one-tab-stop';
import { useTableKeys } from './use-table-keys';

export const ROW_HEIGHT = 28;
const MARK_WIDTH = 28;

export interface RowBehaviour<Row> {
  rowId: (row: Row) => string;
  /** Enter or a double click. */
  onOpen?: (row: Row) => void;
  marks?: { ids: ReadonlySet<string>; onChange: (ids: ReadonlySet<string>) => void };
  rowTone?: (row: Row) => Tone | 'stale' | undefined;
  /** A row's place has a meaning, as in a tree or a log, so new rows wait until the pointer leaves. */
  ordered?: boolean;
  window?: Paging;
}

/** For rows that are paged in the engine: those given start at `offset`, and there are `total` in all. */
interface Paging {
  offset: number;
  total: number;
  onScroll: (view: RowRange) => void;
  /** A row number to bring into view. */
  reveal?: number | null;
}

interface GridProps<Row> extends RowBehaviour<Row> {
  label: string;
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  arrangement: string;
  listing: string;
  keyboard: boolean;
  sort: Sort | null;
  onSort: (sort: Sort) => void;
  selectedId: string | null;
  onSelect: (id: string) => void;
  empty: ReactElement;
}

function layoutOf<Row>(columns: readonly Column<Row>[], markable: boolean): CSSProperties {
  const tracks = columns.map(({ width, grow }) => (grow ? `minmax(${width}px, ${grow}fr)` : `${width}px`));
  if (markable) tracks.unshift(`${MARK_WIDTH}px`);
  const least = columns.reduce((sum, { width }) => sum + width, markable ? MARK_WIDTH : 0);
  return {
    '--tracks': tracks.join(' '),
    '--least': `${least}px`,
    '--row-height': `${ROW_HEIGHT}px`,
  } as CSSProperties;
}

/** Lets the drawn rows scroll to their own ends and no further, so that the view is never blank. */
function pinned(rowCount: number): CSSProperties {
  const spare = `100% - ${rowCount * ROW_HEIGHT}px`;
  return { top: `min(${spare}, ${ROW_HEIGHT}px)`, bottom: `min(${spare} - ${ROW_HEIGHT}px, 0px)` };
}

function isOnControl({ target }: MouseEvent): boolean {
  return target instanceof Element && target.closest('button, input, [data-controls]') !== null;
}

export function Grid<Row>(props: GridProps<Row>): ReactElement {
  const { label, columns, rowId, sort, onSort, selectedId, onSelect, onOpen, marks, rowTone } = props;
  const scroller = useRef<HTMLTableElement>(null);
  useOneTabStop(scroller);
  const selectedRowId = useId();
  const [holding, setHolding] = useState(false);
  // React misses the pointer's leaving when what it was over has been removed, like a button after its click.
  useEffect(() => {
    const release = ({ target }: PointerEvent): void => {
      if (target instanceof Node && !scroller.current?.contains(target)) setHolding(false);
    };
    document.addEventListener('pointerover', release);
    return () => document.removeEventListener('pointerover', release);
  }, []);
  const offset = props.window?.offset ?? 0;
  const { rows, gone } = useHeldRows(props.rows, rowId, {
    holding,
    arrangement: `${offset} ${props.listing} ${props.arrangement}`,
    admitNew: !props.ordered,
  });

  const total = props.window?.total ?? 0;
  const count = Math.max(offset + rows.length, total);
  const virtualizer = useVirtualizer({
    count,
    overscan: 0,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    // The header is one row tall, and stays on top.
    scrollMargin: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    // New rows are made in a task of their own, and not within the frame that scrolls.
    useFlushSync: false,
  });
  const inView = virtualizer.getVirtualIndexes();
  const view = { first: inView[0] ?? 0, end: (inView.at(-1) ?? -1) + 1 };
  const reportView = useEffectEvent(() => props.window?.onScroll(view));
  useEffect(() => reportView(), [view.first, view.end]);
  const selectedIndex = (): number => rows.findIndex((row) => rowId(row) === selectedId);

  useEffect(() => {
    scroller.current?.scrollTo({ top: 0 });
  }, [props.listing]);
  const revealSelection = useEffectEvent(() => {
    const index = selectedIndex();
    if (index >= 0) virtualizer.scrollToIndex(offset + index);
  });
  const populated = count > 0;
  // The details, when they open, take room from the rows.
  const height = virtualizer.scrollRect?.height;
  useEffect(() => revealSelection(), [selectedId, populated, height]);
  const reveal = props.window?.reveal ?? null;
  useEffect(() => {
    if (reveal !== null && populated) virtualizer.scrollToIndex(reveal, { align: 'center' });
  }, [reveal, virtualizer, populated]);

  // A key may lead to a row that has not arrived yet.
  const awaitedIndex = useRef<number | null>(null);
  function selectAwaited(): void {
    const row = awaitedIndex.current === null ? undefined : rows[awaitedIndex.current - offset];
    if (row === undefined) return;
    awaitedIndex.current = null;
    onSelect(rowId(row));
  }
  useEffect(selectAwaited);

  function move(by: number): void {
    if (count === 0) return;
    const selected = selectedIndex();
    const from = selected >= 0 ? offset + selected : view.first - 1;
    awaitedIndex.current = Math.max(0, Math.min(count - 1, from + by));
    virtualizer.scrollToIndex(awaitedIndex.current);
    selectAwaited();
    setHolding(false);
    scroller.current?.focus({ preventScroll: true });
  }
  function toggleMark(id: string): void {
    const ids = new Set(marks?.ids);
    if (!ids.delete(id)) ids.add(id);
    marks?.onChange(ids);
  }
  function withSelected(act: (row: Row) => void): () => void {
    return () => {
      const row = rows[selectedIndex()];
      if (row !== undefined) act(row);
    };
  }
  useTableKeys({
    enabled: props.keyboard,
    columns,
    sort,
    onSort,
    move,
    focusControl: () => focusControl(scroller.current),
    open: onOpen && withSelected(onOpen),
    mark:
      marks &&
      withSelected((row) => {
        toggleMark(rowId(row));
        move(1);
      }),
  });

  const { first, end } = rowsToDraw(view, { first: offset, end: offset + rows.length });
  // Rows that stand in for others are about to be replaced, so they take no click.
  const lagging = isLagging(view, { first: offset, end: offset + props.rows.length }, total);
  const drawn = rows
    .slice(first - offset, end - offset)
    .map((row, place) => ({ row, index: first + place, id: rowId(row) }));
  return (
    <div
      className="grid-frame"
      data-empty={!populated}
      onPointerMove={() => setHolding(true)}
      onPointerLeave={() => setHolding(false)}
    >
      <table
        ref={scroller}
        role="grid"
        tabIndex={0}
        aria-label={label}
        aria-rowcount={count + 1}
        aria-activedescendant={drawn.some(({ id }) => id === selectedId) ? selectedRowId : undefined}
        style={layoutOf(columns, marks !== undefined)}
      >
        <TableHead columns={columns} markable={marks !== undefined} sort={sort} onSort={onSort} />
        {/* Rows with a position each would share no computed styles, which makes scrolling several times slower. */}
        <tbody aria-hidden style={{ height: first * ROW_HEIGHT }} />
        <tbody className="drawn" inert={lagging} style={pinned(drawn.length)}>
          {drawn.map(({ row, index, id }) => (
            <tr
              key={id}
              id={id === selectedId ? selectedRowId : undefined}
              aria-rowindex={index + 2}
              aria-selected={id === selectedId}
              data-tone={gone.has(id) ? 'stale' : rowTone?.(row)}
              data-gone={gone.has(id)}
              onClick={(event) => isOnControl(event) || onSelect(id)}
              onDoubleClick={(event) => isOnControl(event) || onOpen?.(row)}
            >
              {marks && (
                <td className="mark">
                  <input
                    type="checkbox"
                    aria-label="Mark"
                    checked={marks.ids.has(id)}
                    onChange={() => toggleMark(id)}
                  />
                </td>
              )}
              <TableCells row={row} columns={columns} gone={gone.has(id)} />
            </tr>
          ))}
        </tbody>
        <tbody aria-hidden style={{ height: (count - end) * ROW_HEIGHT }} />
      </table>
      {!populated && props.empty}
      {rows.length - gone.size < props.rows.length && (
        <span className="grid-held small">New rows appear when the pointer leaves the table</span>
      )}
    </div>
  );
}
