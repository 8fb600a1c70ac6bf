import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { roguesRoutes, type Snooze } from '../../shared/contract/rogues';
import { nodeOf } from '../rules/testing/scene';
import { inboxOf, inboxTreesOf } from './rogue-inbox';
import { Snoozes } from './rogue-snoozes';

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
const commands = (given: object, snoozes: Snooze[] = []) =>
  inboxOf(nodes, snoozes, request(given)).rows.map(({ command }) => command);

test('trees are folded by user and command, and GPUs rank first', () => {
  expect(inboxOf(nodes, [], request({}))).toMatchObject({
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
  const { key } = inboxOf(nodes, [], request({})).rows[1]!;
  const { rows } = inboxTreesOf(nodes, [], { ...request({}), group: key });
  expect(rows.map(({ host, stale, ids }) => [host, stale, ids.length])).toEqual([
    ['n01', false, 2],
    ['n02', true, 2],
  ]);
});

test('a snooze is shared by consoles on one cluster, and hides its trees until it ends', () => {
  const home = mkdtempSync(join(tmpdir(), 'rackwarden-snoozes-'));
  let now = 0;
  const clock = { now: () => now, monotonic: () => now };
  const stores = ['a', 'a', 'b'].map((cluster) => new Snoozes(home, cluster, clock));
  const [mine, theirs, elsewhere] = stores as [Snoozes, Snoozes, Snoozes];
  onTestFinished(() => {
    for (const store of stores) store.close();
    rmSync(home, { recursive: true });
  });
  expect([theirs.active(), readdirSync(home)]).toEqual([[], []]);

  const common = { operator: 'admin', note: "'); DROP TABLE snoozes; --" };
  const first = mine.add({ ...common, user: 'u2002', command: 'infer', hosts: null, seconds: 120 });
  mine.add({ ...common, user: 'u2001', command: 'python train.py', hosts: ['n01'], seconds: 60 });
  expect(inboxOf(nodes, theirs.active(), request({}))).toMatchObject({
    snoozedTrees: 2,
    rows: [{ hosts: 'n02' }, { user: 'u2003' }],
  });
  expect(commands({ snoozed: 'only' }, theirs.active())).toEqual(['infer', 'python train.py']);
  expect(elsewhere.active()).toEqual([]);

  now = 60_000;
  expect(theirs.active()).toEqual([first]);
  theirs.remove(first.id);
  expect(mine.active()).toEqual([]);
});
