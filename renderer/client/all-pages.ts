import type { Page } from '../../shared/contract/page';
import type { Reply } from '../../shared/contract/route';

const LARGEST_PAGE = 10_000;

/** Every row of a paged route. Rejects if a page fails. */
export async function allPages<Row>(
  ask: (page: { offset: number; limit: number }) => Promise<Reply<Page<Row> | null>>,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (;;) {
    const reply = await ask({ offset: rows.length, limit: LARGEST_PAGE });
    if (!reply.ok) throw new Error(reply.message);
    rows.push(...(reply.value?.rows ?? []));
    if (!reply.value?.rows.length || rows.length >= reply.value.total) return rows;
  }
}
