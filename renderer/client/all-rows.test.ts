import { expect, test, vi } from 'vitest';
import { allRows } from './all-rows';

const pagesOf = (total: number) =>
  vi.fn(async ({ limit }) => ({
    ok: true,
    value: { total, rows: [...Array(Math.min(limit, total)).keys()] },
  }));

test('all rows come in one reply, and too many are refused before any is sent', async () => {
  expect(new Set(await allRows(pagesOf(25_000))).size).toBe(25_000);
  const tooMany = pagesOf(250_001);
  await expect(allRows(tooMany)).rejects.toThrow('narrow the filter');
  expect(tooMany.mock.calls).toEqual([[{ offset: 0, limit: 0 }]]);
});
