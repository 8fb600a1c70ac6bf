import { expect, it } from 'vitest';
import { hostNamed } from '../../shared/host';
import { NodeNames } from './node-names';
import { aNode } from './testing/fixtures';

const NODES = [
  aNode('n01', ['127.0.0.1']),
  aNode('cn2', ['blade2', '10.0.0.2']),
  aNode('gpu1.site'),
  aNode('twin.rack1'),
  aNode('twin.rack2'),
  aNode('odd'),
];

it.each([
  ['the same name', { name: 'N01' }, undefined, ['n01']],
  ['a domain in the inventory', { name: 'n01.site' }, undefined, ['n01']],
  ['a domain in the scheduler', { name: 'gpu1' }, undefined, ['gpu1.site']],
  ["the machine's own name before an SSH alias", { name: 'n01' }, 'blade2', ['cn2']],
  ['an address', { name: 'b', address: '10.0.0.2' }, undefined, ['cn2']],
  ['the policy before all', { name: 'special' }, 'n01', ['odd']],
  ['nothing that the policy gave to another', { name: 'odd' }, undefined, []],
  ['nothing by loopback', { name: 'b', address: '127.0.0.1' }, undefined, []],
  ['nothing by a short name that two share', { name: 'twin' }, undefined, []],
  ['nothing in another domain', { name: 'gpu1.elsewhere' }, undefined, []],
])('pairs %s', (_case, host, hostname, expected) => {
  const names = new NodeNames(NODES, { odd: 'special' });
  names.pair({ ...hostNamed(host.name), ...host }, hostname);
  expect(names.nodesOf(host.name).map(({ name }) => name)).toEqual(expected);
});
