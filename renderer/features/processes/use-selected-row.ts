import { useState } from 'react';

/** The selected row as it was last listed, so that its details stay while it is scrolled out of the page. */
export function useSelectedRow<Row extends { id: string }>(
  rows: readonly Row[],
  id: string | null,
): Row | undefined {
  const [last, setLast] = useState<Row>();
  const listed = rows.find((row) => row.id === id);
  if (listed !== undefined && listed !== last) setLast(listed);
  return listed ?? (last?.id === id ? last : undefined);
}
