import { expect, test } from 'vitest';
import { startFakeSite } from './testing/fake-site';
import { pass } from './testing/fake-time';

const QUERIES = [
  '',
  'work',
  'mem>20MiB',
  'mem<=20MiB',
  'mem:10MiB,30MiB',
  '-mem>20MiB',
  'cpu>=0 u2001',
  'verdict:rogue',
  '-verdict:rogue mem>1MiB',
];

test('a search by columns gives the rows that a look at each process does', async () => {
  const site = startFakeSite();
  site.writePolicy({ exempt: { users: ['u2002'] } });
  for (const [index, memoryMiB] of [10, 30, 20, 20, 40, 10, 30, 50, 20, 60].entries())
    (index < 6 ? site.n01 : site.n02).start(`u200${1 + (index % 3)}`, index % 2 ? 'work' : 'sleep 5', {
      memoryMiB,
    });
  const { call } = await site.serve();
  await pass(3);
  for (const query of QUERIES) {
    const listed = await call('processes.list', {
      hosts: ['n01', 'n02'],
      all: true,
      query: query || undefined,
    });
    const all = listed.flatMap(({ processes }) => processes).toSorted((a, b) => b.rssBytes - a.rssBytes);
    const { total, rows } = await call('processes.search', { query, sort: 'memory', limit: 2 });
    expect(all.length, query).toBeGreaterThan(0);
    expect([total, rows.map(({ id }) => id)], query).toEqual([
      all.length,
      all.slice(0, 2).map(({ id }) => id),
    ]);
  }
});
