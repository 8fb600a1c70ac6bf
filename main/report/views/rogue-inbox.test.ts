import { expect, test } from 'vitest';
import { roguesRoutes } from '../../../shared/contract/rogues';
import { nodeOf } from '../../rules/testing/scene';
import { inboxOf, inboxTreesOf } from './rogue-inbox';

const gpus = [{ index: 0, uuid: 'GPU-0', memoryBytes: 1 }];
const training = [
  { pid: 10, args: '-bash', age: 9000 },
  { pid: 11, ppid: 10, args: 'python train.py --seed 1', cpuPercent: 100, cpuSeconds: 50 },
];
const nodes = [
  nodeOf({ host: 'n01', processes: [...training, { pid: 12, ppid: 11, uid: 2003, args: 'ssh-agent' }] }),
  nodeOf({ host: 'n02', processes: training }, { state: 'stale' }),
  nodeOf({
    host: 'n03',
    processes: [
      { pid: 10, uid: 2002, args: 'infer', gpus },
      { pid: 11, ppid: 10, uid: 2002, args: 'infer', gpus },
    ],
  }),
];
const request = (given: object) => roguesRoutes['rogues.inbox'].input.parse(given);
const none = { snoozesOn: () => new Map(), on: () => () => [] };
const commands = (given: object, protections = none) =>
  inboxOf(nodes, protections, request(given)).rows.map(({ command }) => command);

test('trees are folded by user and command, and GPUs rank first', () => {
  expect(inboxOf(nodes, none, request({}))).toMatchObject({
    total: 3,
    treeCount: 4,
    processCount: 7,
    rows: [
      { user: 'u2002', command: 'infer', holdings: { gpus: 1 } },
      {
        user: 'u2001',
        command: 'python train.py',
        hosts: 'n[01-02]',
        ageSeconds: 9000,
        holdings: { cpuPercent: 200 },
        top: { root: { pid: 10 }, lead: { pid: 11 } },
      },
      { user: 'u2003', command: 'ssh-agent' },
    ],
  });
});

test('the inbox is sorted, filtered by any member, and paged', () => {
  expect(commands({ sort: 'cpu', limit: 1 })).toEqual(['python train.py']);
  expect(commands({ sort: 'user', offset: 1 })).toEqual(['infer', 'ssh-agent']);
  expect(commands({ query: 'bash' })).toEqual(['python train.py']);
});

test("a group opens into its trees, with every member's identity", () => {
  const { key } = inboxOf(nodes, none, request({})).rows[1]!;
  const { rows } = inboxTreesOf(nodes, none, { ...request({}), group: key });
  expect(rows.map(({ host, stale, ids }) => [host, stale, ids.length])).toEqual([
    ['n01', false, 2],
    ['n02', true, 2],
  ]);
});

test('snoozed trees are counted, and listed only on request', () => {
  const snoozed = (node: (typeof nodes)[0]) =>
    node.host.name === 'n02' ? [] : node.rogues.filter(({ uid }) => uid !== 2003);
  const protections = { ...none, snoozesOn: (node) => new Map([[{ id: 'a' }, new Set(snoozed(node))]]) };
  expect(inboxOf(nodes, protections, request({}))).toMatchObject({
    snoozedTrees: 2,
    rows: [{ hosts: 'n02' }, { user: 'u2003' }],
  });
  expect(commands({ snoozed: 'only' }, protections)).toEqual(['infer', 'python train.py']);
});
