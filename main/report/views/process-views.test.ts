import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { maskUsualSecrets } from '../../../shared/secrets';
import { processesRoutes } from '../../../shared/contract/processes';
import { compileQuery } from '../../fleet/search/query';
import { commandOf } from '../../fleet/trees/process-command';
import { originOf } from '../../rules/process-origin';
import { parseLogins } from '../../fleet/watch/login-lookup';
import { job, nodeOf, processOf, slurm, slurmCgroup, type Sketch } from '../../rules/testing/scene';
import { processDetailOf } from './process-detail';
import { processRowsOf } from './process-rows';
import { rankUsers, usersOn } from './process-users';

const family = nodeOf({
  processes: [
    { pid: 31, ppid: 30, cpuPercent: 90, args: 'worker' },
    { pid: 30, cpuPercent: 1, args: 'bash run.sh' },
    { pid: 20, cpuPercent: 50 },
    { pid: 21, cpuPercent: 50 },
    { pid: 2, ppid: 0, uid: 0, kernelThread: true },
  ],
});

function rowsOf(request: object, node = family) {
  const { query, ...rest } = processesRoutes['processes.rows'].input.parse({ host: 'n07', ...request });
  return processRowsOf(node, compileQuery(query), rest)!;
}
const outline = (request: object) =>
  rowsOf(request).rows.map(({ pid, depth }) => `${' '.repeat(depth)}${pid}`);
const idOf = (pid: number) => family.idOf(family.snapshot!.processes.get(pid)!);

describe("a node's rows", () => {
  test('sort by subtree in a tree and by process when flat, with ties by PID', () => {
    expect(outline({ sort: 'cpu', descending: true })).toEqual(['1', ' 30', '  31', ' 20', ' 21']);
    expect(outline({ sort: 'cpu', descending: true, layout: 'flat' })).toEqual(['31', '20', '21', '30', '1']);
    expect(outline({ kernelThreads: true })).toEqual(['1', ' 20', ' 21', ' 30', '  31', '2']);
  });

  test('keep the ancestors of a match', () => {
    expect(rowsOf({ query: 'worker' }).rows.map(({ pid, matches }) => [pid, matches])).toEqual([
      [1, false],
      [30, false],
      [31, true],
    ]);
  });

  test('total what is collapsed, and come in windows', () => {
    expect(rowsOf({ collapsed: [idOf(30)], offset: 3, limit: 5, locate: idOf(21) })).toMatchObject({
      total: 4,
      located: 2,
      rows: [
        {
          pid: 30,
          collapsed: true,
          expandable: true,
          subtree: { processCount: 2, rogueCount: 2, cpuPercent: 91 },
        },
      ],
    });
  });

  test('list every process once, whatever its parent', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(14), { maxLength: 12 }), (parents) => {
        const { rows } = rowsOf(
          {},
          nodeOf({ processes: parents.map((ppid, index) => ({ pid: index + 2, ppid })) }),
        );
        expect(new Set(rows.map(({ pid }) => pid)).size).toBe(parents.length + 1);
        expect(
          rows.reduce((sum, { depth, subtree }) => sum + (depth === 0 ? subtree.processCount : 0), 0),
        ).toBe(rows.length);
      }),
      { seed: 6 },
    );
  });

  test('reach the bottom of a chain of 20,000', () => {
    const chain = nodeOf({
      processes: Array.from({ length: 20_000 }, (_, index) => ({ pid: index + 2, ppid: index + 1 })),
    });
    expect(rowsOf({ offset: 20_000 }, chain).rows).toMatchObject([{ pid: 20_001, depth: 20_000 }]);
  });
});

test("a process's detail has its ancestors and groups", () => {
  expect(processDetailOf(family, family.snapshot!.processes.get(31)!)).toMatchObject({
    ancestors: [{ pid: 30 }, { pid: 1 }],
    groups: ['users'],
    stale: false,
  });
});

test('users are summed over nodes, with Java counted apart', () => {
  const evidence = slurm(job('1', 'u2002'));
  const processes = [
    { pid: 10, uid: 2002, args: '/opt/jdk/bin/java Main', cgroup: slurmCgroup(1), cpuPercent: 800 },
    { pid: 11, uid: 2002 },
    { pid: 12, args: 'java Main', cpuPercent: 5 },
    { pid: 13, args: 'javac Main.java' },
  ];
  expect(
    rankUsers([nodeOf({ processes, evidence }), nodeOf({ processes, evidence })].flatMap(usersOn)),
  ).toMatchObject([
    {
      user: 'u2001',
      hostCount: 2,
      counts: { rogue: 4 },
      javaCounts: { rogue: 2 },
      rogueHoldings: { cpuPercent: 10 },
    },
    { user: 'u2002', counts: { managed: 2, reserved: 2 }, javaCounts: { managed: 2, reserved: 0 } },
  ]);
});

test.each([
  ['/usr/bin/python3 -u /home/u2001/train.py --seed 3', 'python3 train.py'],
  ['python -m http.server', 'python http.server'],
  ['python -c print(1)', 'python'],
  ['java -Xmx4g -cp a.jar:b.jar org.example.Main x', 'java org.example.Main'],
  ['bash -lc make', 'bash'],
  ['-bash', 'bash'],
  ['./a.out 17', 'a.out'],
  ['sshd: u2001@pts/0', 'sshd'],
])('%s folds as %s', (args, command) => {
  expect(commandOf(processOf({ pid: 2, args }), maskUsualSecrets)).toBe(command);
});

describe('origins', () => {
  const logins = parseLogins(
    [
      'u2001    pts/0        Jan 15 13:00 (10.0.0.7)',
      'u2001    pts/1        Jan 15 13:00 (tmux(41).%0)',
      'session 7 RemoteHost=fd00::7 Service=sshd ',
      'session 8 Service=crond ',
    ].join('\n'),
  );
  const slice = '/user.slice/user-2001.slice';

  test.each<[Partial<Sketch>, string | undefined]>([
    [{ name: 'sshd', tty: 34_816 }, 'ssh login from 10.0.0.7'],
    [{ name: 'sshd', tty: 34_817 }, 'ssh login'],
    [{ cgroup: `${slice}/session-7.scope` }, 'detached from an ssh login from fd00::7'],
    [{ cgroup: `${slice}/session-8.scope` }, 'cron'],
    [{ cgroup: '/system.slice/cron.service' }, 'cron'],
    [{ name: 'tmux: server' }, 'tmux'],
    [{ args: '/home/u2001/.vscode-server/bin/node main.js' }, 'VS Code server'],
    [{ cgroup: slurmCgroup(42) }, 'job 42'],
    [{ cgroup: `${slice}/user@2001.service/app.slice/miner.service` }, 'user unit miner.service'],
    [{}, 'detached from its parent'],
    [{ uid: 0 }, undefined],
  ])('under %j: %s', (parent, label) => {
    const { snapshot } = nodeOf({
      processes: [
        { pid: 10, ...parent },
        { pid: 11, ppid: 10, cgroup: parent.cgroup ?? '/' },
      ],
    });
    expect(originOf(snapshot!.processes.get(11)!, snapshot!, logins)?.label).toBe(label);
  });

  test('an address is one word, whatever the node prints', () => {
    const unit = fc.constantFrom('session 7 ', 'RemoteHost=', 'u pts/0 x (', ')', ' ', '\n', 'a');
    fc.assert(
      fc.property(fc.string({ unit }), (text) =>
        [...parseLogins(text).values()].every(({ from }) => !/\s/.test(from ?? '')),
      ),
      { seed: 7, numRuns: 500 },
    );
  });
});
