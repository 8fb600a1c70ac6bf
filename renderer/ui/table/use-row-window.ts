import { useEffect, useState } from 'react';
import type { Input, Output } from '../../client/routes';
import { type Query, type QueryOptions, useQuery } from '../../client/use-query';
import { pageAround, type RowPage, type RowRange } from './row-ranges';

export const FIRST_PAGE = pageAround({ first: 0, end: 0 });
/** Nobody reads pages faster, and each costs the engine a sort and the window a full redraw. */
const PAGE_EVERY_MS = 100;

function isSame(a: RowPage, b: RowPage): boolean {
  return a.offset === b.offset && a.limit === b.limit;
}

export interface RowWindow<Data> extends Query<Data> {
  asked: RowPage;
  onScroll: (view: RowRange) => void;
}

/** Follows a table's scrolling with one request at a time, or a drag would queue hundreds in the engine. */
export function useRowWindow<Name extends 'processes.rows' | 'processes.search'>(
  name: Name,
  input: Input<Name>,
  options?: QueryOptions,
): RowWindow<Output<Name>> {
  const [wanted, setWanted] = useState(FIRST_PAGE);
  const [asked, setAsked] = useState(FIRST_PAGE);
  const [rested, setRested] = useState(FIRST_PAGE);
  useEffect(() => {
    const timer = setTimeout(() => setRested(asked), PAGE_EVERY_MS);
    return () => clearTimeout(timer);
  }, [asked]);
  const query = useQuery(name, { ...input, ...asked }, options);
  if (rested === asked && !query.superseded && !isSame(asked, wanted)) setAsked(wanted);
  function onScroll(view: RowRange): void {
    const page = pageAround(view);
    if (!isSame(page, wanted)) setWanted(page);
  }
  return { ...query, asked, onScroll };
}
