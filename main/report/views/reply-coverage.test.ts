import { expect, test } from 'vitest';
import { coverageOf } from './reply-coverage';

const node = (name: string, state: string, partlyVisible: string | null) =>
  [name, { host: { name }, state, snapshot: { sampledAt: 500, facts: { partlyVisible } } }] as const;

const fleet = {
  nodes: new Map([node('n01', 'live', null), node('n02', 'live', 'hidepid'), node('n03', 'stale', null)]),
  schedulers: { views: () => [{ status: { label: 'Slurm', state: 'stale', askedAt: 700 } }] },
};

test.each([
  ['processes.users', { host: 'n02' }, 'part', null, ['n02 is only partly visible']],
  ['fleet.node', { name: 'n03' }, 'old', 500, ['n03 is stale']],
  [
    'dashboard.users',
    {},
    'old',
    700,
    ['1 of 3 nodes in sight, 1 stale, 1 partly visible', 'Slurm does not answer'],
  ],
  ['audit.query', { host: 'n03' }, 'all', null, []],
])('%s %j is known as %s', (name, input, known, asOf, gaps) => {
  expect(coverageOf(fleet, name, input, 900)).toEqual({ at: 900, known, asOf, gaps });
});
