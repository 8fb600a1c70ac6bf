import { MAX_PAGE, type Page } from '../../shared/contract/page';
import type { Reply } from '../../shared/contract/route';
import { formatCount } from '../../shared/format';

/** Every row of a paged route, in one reply, as rows move between two. Rejects if it fails, or there are too many. */
export async function allRows<Row>(
  ask: (page: { offset: number; limit: number }) => Promise<Reply<Page<Row> | null>>,
): Promise<Row[]> {
  const upTo = async (limit: number): Promise<Row[]> => {
    const reply = await ask({ offset: 0, limit });
    if (!reply.ok) throw new Error(reply.message);
    const { total = 0, rows = [] } = reply.value ?? {};
    if (total <= MAX_PAGE) return rows;
    throw new Error(
      `${formatCount(total)} rows are more than the limit of ${formatCount(MAX_PAGE)}; narrow the filter`,
    );
  };
  await upTo(0);
  return upTo(MAX_PAGE);
}
