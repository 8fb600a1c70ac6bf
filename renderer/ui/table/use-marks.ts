import { useState } from 'react';

export interface Marks {
  ids: ReadonlySet<string>;
  onChange: (ids: ReadonlySet<string>) => void;
  clear: () => void;
}

const NONE: ReadonlySet<string> = new Set();

/** Marks belong to one `listing`, so that no filter hides a row which an action would still take. */
export function useMarks(listing: string): Marks {
  const [marks, setMarks] = useState({ listing, ids: NONE });
  if (marks.listing !== listing) setMarks({ listing, ids: NONE });
  const onChange = (ids: ReadonlySet<string>): void => setMarks({ listing, ids });
  return { ids: marks.listing === listing ? marks.ids : NONE, onChange, clear: () => onChange(NONE) };
}
