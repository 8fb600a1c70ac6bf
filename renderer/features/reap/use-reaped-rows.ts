import { useState } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { useQuickReaps } from './quick-reaps';

/**
 * Keeps a reaped row where it was for as long as its outcome is shown, though the engine no longer lists it.
 * A new `question` (filter, order or page) lets the row go, and the tray takes over.
 */
export function useReapedRows<Row extends { id: string }>(
  rows: readonly Row[],
  question: string,
): readonly Row[] {
  const reaped = useQuickReaps(useShallow((reaps) => [...reaps.keys()]));
  const [last, setLast] = useState({ rows, reaped, question, shown: rows });
  if (last.rows === rows && last.reaped === reaped && last.question === question) return last.shown;

  const shown = [...rows];
  if (last.question === question)
    for (const [index, row] of last.shown.entries())
      if (reaped.includes(row.id) && !rows.some(({ id }) => id === row.id)) shown.splice(index, 0, row);
  setLast({ rows, reaped, question, shown });
  return shown;
}
