import { expect, test } from 'vitest';
import { ago, judged, NOW, verdictsOf, type Scene, type Sketch } from './testing/scene';

const ALLOWED = 'exempt login-node';
const OVER = 'rogue over-limit';
const GIB = 1024 ** 3;

function onLoginNode(processes: Sketch[], overFor: number | null, rest: Partial<Scene> = {}) {
  return judged({
    host: 'login1',
    processes,
    policy: 'loginNodes: {hosts: "login[1-2]", cpuPercent: 400, memory: 16GiB, for: 10m}',
    evidence: { mode: 'undecided', answers: [] },
    overLimitSince: new Map(overFor === null ? [] : [[2001, ago(overFor)]]),
    ...rest,
  });
}

const busy = (...percents: number[]) =>
  percents.map((cpuPercent, index) => ({ pid: 10 + index, cpuPercent }));

test("limits apply to each user's sum, and falling within them starts the time again", () => {
  const { verdicts, overLimitSince } = onLoginNode(
    [...busy(200, 200), { pid: 20, uid: 2002, cpuPercent: 300 }],
    900,
  );
  expect(verdicts).toEqual([ALLOWED, ALLOWED, ALLOWED]);
  expect(overLimitSince.size).toBe(0);
});

test('an overrun is allowed for its time', () => {
  expect(onLoginNode(busy(500), null)).toMatchObject({
    verdicts: [ALLOWED],
    overLimitSince: new Map([[2001, NOW]]),
    validUntil: NOW,
  });
  expect(onLoginNode(busy(500), 599).verdicts).toEqual([ALLOWED]);
  expect(onLoginNode(busy(500), 600).of(10).explanation).toBe(
    'u2001 uses 500% CPU on the login node login1, over the limit of 400% CPU since 13:50:00',
  );
});

test('only the heaviest are flagged, for each limit, and not their children', () => {
  const processes = [...busy(150, 300, 200), { pid: 20, rssBytes: 20 * GIB }, { pid: 21, ppid: 11 }];
  expect(onLoginNode(processes, 900).verdicts).toEqual([ALLOWED, OVER, ALLOWED, OVER, ALLOWED]);
});

test('no name hides a hog, and a bystander is not flagged in its place', () => {
  const processes = [
    { pid: 10, args: '-bash', cpuPercent: 500 },
    { pid: 11, args: '/usr/bin/srun -n 64 model', cpuPercent: 500 },
    { pid: 12, args: 'vim notes', cpuPercent: 2 },
  ];
  const { verdicts, of } = onLoginNode(processes, 900);
  expect(verdicts).toEqual([OVER, OVER, ALLOWED]);
  expect(of(10).caution).toBeUndefined();
});

test('a busy terminal server is over the limit, but is reaped only by its id', () => {
  const { of } = onLoginNode(
    [
      { pid: 10, args: 'tmux', cpuPercent: 500 },
      { pid: 11, ppid: 10 },
    ],
    900,
  );
  expect(of(10)).toMatchObject({
    reason: 'over-limit',
    caution: expect.stringContaining('would end with it'),
  });
});

test('young processes that keep an overrun going are blamed on the script that starts them', () => {
  const under = (args: string, overFor: number) =>
    onLoginNode(
      [
        { pid: 10, args },
        { pid: 11, ppid: 10, age: 5, cpuPercent: 500 },
      ],
      overFor,
      {
        policy: 'loginNodes: {hosts: login1, cpuPercent: 400, for: 10s}',
      },
    ).verdicts;
  expect(under('bash sweep.sh', 900)).toEqual([OVER, 'unknown too-young']);
  expect(under('bash sweep.sh', 20)).toEqual([ALLOWED, 'unknown too-young']);
  expect(under('-bash', 900)).toEqual([ALLOWED, 'unknown too-young']);
});

test('no service takes a user out of the limit, but only one that serves users makes them rogue', () => {
  const inService = (unit: string, rest = {}, uid = 2001) =>
    onLoginNode([{ pid: 10, uid, rssBytes: 20 * GIB, cgroup: `/system.slice/${unit}` }], 900, rest);
  expect(inService('jupyterhub.service').verdicts).toEqual([OVER]);
  expect(inService('jupyter-u2001-singleuser.service').verdicts).toEqual([OVER]);
  expect(inService('portal.service').of(10)).toMatchObject({
    verdict: 'unknown',
    explanation: expect.stringContaining('add /system.slice/portal.service to cgroups.users'),
  });
  const listed = (list: string) => ({
    policy: `{loginNodes: {hosts: login1, memory: 16GiB}, cgroups: {${list}: [/system.slice/portal.service]}}`,
  });
  expect(inService('portal.service', listed('users')).verdicts).toEqual([OVER]);
  expect(inService('portal.service', listed('services')).verdicts).toEqual(['system service']);
  expect(inService('portal.service', {}, 61_200).verdicts).toEqual(['system service']);
  expect(inService('jupyterhub.service', { host: 'n07' }).verdicts).toEqual(['system service']);
});

test('a one-shot command takes the time from history, else says unknown', () => {
  expect(onLoginNode(busy(500, 1), 900, { lifetime: 'once' }).verdicts).toEqual([OVER, ALLOWED]);
  expect(onLoginNode(busy(500, 1), null, { lifetime: 'once' }).verdicts).toEqual([
    'unknown unseen-history',
    ALLOWED,
  ]);
});

test('a frame without rates does not end an overrun', () => {
  expect(onLoginNode([{ pid: 10, cpuPercent: null }], 900).overLimitSince).toEqual(
    new Map([[2001, ago(900)]]),
  );
});

test('other nodes are not login nodes', () => {
  expect(verdictsOf({ processes: busy(1), policy: 'loginNodes: {hosts: login1}' })).toEqual([
    'rogue no-allocation',
  ]);
});

test('a node with slurmctld and slurmd is suggested as a login node until the policy answers', () => {
  const daemons = (uid: number) => [
    { pid: 10, uid, args: 'slurmctld' },
    { pid: 11, uid: 0, args: 'slurmd' },
  ];
  const suggested = (processes: Sketch[], policy = '') =>
    judged({ processes, policy, names: { 64_030: 'slurm' } }).suggestedLoginNode;
  expect(suggested(daemons(64_030))).toBe(true);
  expect(suggested(daemons(64_030).slice(1))).toBe(false);
  expect(suggested(daemons(2001))).toBe(false);
  expect(suggested(daemons(0), 'loginNodes: {hosts: n07}')).toBe(false);
  expect(suggested(daemons(0), 'computeNodes: n07')).toBe(false);
});
