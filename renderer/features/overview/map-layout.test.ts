import { expect, test } from 'vitest';
import { defaultGrouping, fitMap, groupNodes } from './map-layout';

const node = (name, more = {}) => ({ name, rack: null, partitions: [], groups: [], ...more });
const names = (groups) => groups.map((group) => [group.name, ...group.nodes.map(({ name }) => name)]);

test('a node is in each of its partitions, and none is left out', () => {
  const nodes = [node('a', { partitions: ['p10', 'p2'] }), node('b'), node('c', { partitions: ['p2'] })];
  expect(defaultGrouping(nodes)).toBe('partition');
  expect(names(groupNodes(nodes, 'partition'))).toEqual([
    ['p2', 'a', 'c'],
    ['p10', 'a'],
    ['No partition', 'b'],
  ]);
  expect(names(groupNodes(nodes, 'rack'))).toEqual([['All nodes', 'a', 'b', 'c']]);
});

test('cells are as large as the room allows, and never too small to see', () => {
  const racks = (count) => Array(count).fill(20);
  expect([[3], racks(10), racks(250), racks(500)].map((sizes) => fitMap(sizes, 1200, 720).cell)).toEqual([
    112, 52, 7, 7,
  ]);
});
