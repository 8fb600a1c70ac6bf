import { useState } from 'react';
import { type HeldRows, holdRows } from './arrange-rows';

const NONE: ReadonlySet<string> = new Set();

interface Hold {
  holding: boolean;
  /** Changes when the user asks for another arrangement, which the pointer must not hold back. */
  arrangement: string;
  admitNew: boolean;
}

export function useHeldRows<Row>(
  rows: readonly Row[],
  rowId: (row: Row) => string,
  { holding, arrangement, admitNew }: Hold,
): HeldRows<Row> {
  const [last, setLast] = useState({ source: rows, arrangement, holding, shown: { rows, gone: NONE } });
  if (last.source === rows && last.arrangement === arrangement && last.holding === holding) return last.shown;
  const shown =
    holding && last.arrangement === arrangement
      ? holdRows(last.shown.rows, rows, rowId, admitNew)
      : { rows, gone: NONE };
  setLast({ source: rows, arrangement, holding, shown });
  return shown;
}
