import { useMemo } from 'react';
import { useText } from '../../state/choices';
import type { Sort } from './column';

const textOf = (sort: Sort | null): string => (sort ? `${sort.descending ? '-' : ''}${sort.column}` : '');

/** In the address it reads `user`, or `-cpuPercent` from the largest down. */
export function useSort<Usual extends Sort | null>(
  key: string | null,
  usual: Usual,
): [Sort | Usual, (sort: Sort | null) => void] {
  const [text, setText] = useText(key, textOf(usual));
  const sort = useMemo(
    () => (text ? { column: text.replace(/^-/, ''), descending: text.startsWith('-') } : null),
    [text],
  );
  return [sort ?? usual, (next) => setText(textOf(next))];
}
