import { expect, test } from 'vitest';
import { listsNode } from './host-match';

test.each([
  ['n01', 'N01', true],
  ['N02', 'n02', true],
  ['n01', 'n01.hpc.example', true],
  ['n01.hpc.example', 'n01', true],
  ['n01.HPC.example.', 'n01.hpc.example', true],
  ['n01.hpc.example', 'n01.other.example', false],
  ['n01', 'n011', false],
  ['10', '10.0.0.5', false],
  ['10.0.0.5', '10', false],
  ['10.0.0.5', '10.0.0.5', true],
])('the entry %s and the node %s: %s', (entry, name, isListed) => {
  expect(listsNode(new Set([entry]), [name])).toBe(isListed);
});

test('any of the names of a node will do', () => {
  expect(listsNode(new Set(['n01-ib']), ['n01', 'n01-ib'])).toBe(true);
});
