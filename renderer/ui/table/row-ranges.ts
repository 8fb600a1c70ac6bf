/** Row numbers from `first` up to, but without, `end`. */
export interface RowRange {
  first: number;
  end: number;
}

export interface RowPage {
  offset: number;
  limit: number;
}

/** Drawn beyond each edge of the view. */
const SPARE_ROWS = 3;
/** Asked for beyond each edge, so that the engine's replies stay ahead of a wheel. */
const ROWS_AHEAD = 50;
const PAGE_STEP = 100;

/** Ends on whole steps, so that it changes seldom. */
export function pageAround(view: RowRange): RowPage {
  const offset = Math.max(0, Math.floor((view.first - ROWS_AHEAD) / PAGE_STEP)) * PAGE_STEP;
  return { offset, limit: Math.ceil((view.end + ROWS_AHEAD) / PAGE_STEP) * PAGE_STEP - offset };
}

/** Enough of the rows at hand to fill the view: its own where they have arrived, or else the nearest. */
export function rowsToDraw(view: RowRange, atHand: RowRange): RowRange {
  const size = view.end - view.first + 2 * SPARE_ROWS;
  const first = Math.max(atHand.first, Math.min(view.first - SPARE_ROWS, atHand.end - size));
  return { first, end: Math.min(first + size, atHand.end) };
}

/** Whether the view shows rows, of `total`, that the engine has yet to send. */
export function isLagging(view: RowRange, received: RowRange, total: number): boolean {
  return view.first < received.first || Math.min(view.end, total) > received.end;
}
