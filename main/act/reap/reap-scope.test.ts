import { expect, test } from 'vitest';
import type { FleetNode } from '../../fleet/fleet';
import { obstacleOn } from './reap-scope';

function nodeWith({ state = 'live', source = 'proc', privilege = 'sudo' }) {
  return { host: { name: 'n01' }, state, snapshot: { facts: { source }, privilege } } as FleetNode;
}

test.each([
  [{}, null],
  [{ state: 'stale' }, expect.stringContaining('n01 is stale')],
  [{ source: 'ps' }, expect.stringContaining('has no /proc')],
  [{ privilege: 'none' }, expect.stringContaining('view-only')],
])('what stands in the way on a node with %j', (fields, obstacle) => {
  expect(obstacleOn(nodeWith(fields))).toEqual(obstacle);
});
