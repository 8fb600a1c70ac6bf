import { expect, test } from 'vitest';
import { parsePolicy } from '../config/policy/load-policy';
import { job, judged, NOW, type Scene, slurm, slurmCgroup, verdictsOf } from './testing/scene';

const exempting = (where: string, more = '') => `exempt:\n  where:\n    - "${where}"\n${more}`;
const [EXEMPT, ROGUE, WAITING] = ['exempt policy', 'rogue no-allocation', 'unknown awaiting-evidence'];

test.each<[string, object, string]>([
  ['name:python host:N07.example.org', {}, EXEMPT],
  ['name:python host:n[01-06]', {}, ROGUE],
  ['name:gnome-keyring-daemon', { args: 'gnome-keyring-daemon' }, EXEMPT],
  ['origin:editor age<8h', { args: 'jupyter lab' }, EXEMPT],
  ['origin:editor age<8h', { args: 'jupyter lab', age: 30_000 }, ROGUE],
  ['reason:no-allocation user:u2001', {}, EXEMPT],
  ['reason:job-ended user:u2001', {}, ROGUE],
  ['name:python', { cgroup: slurmCgroup(42), uid: 2002 }, 'managed in-job'],
  ['cmd:train', { args: null }, WAITING],
  ['cmd:train user:u2003', { args: null }, ROGUE],
  ['cmd:train', { args: '' }, 'unknown unreadable'],
  ['origin:editor', { args: null }, WAITING],
  ['origin:cron', { cgroup: '/user.slice/user-2001.slice/session-4.scope' }, WAITING],
  ['cpu>50', { cpuPercent: null }, WAITING],
  ['user:alice', { uid: 4000 }, WAITING],
])('under %s, %j is %s', (where, process, verdict) => {
  const scene = { policy: exempting(where), names: { 4000: null }, evidence: slurm(job('42', 'u2002')) };
  expect(verdictsOf({ ...scene, processes: [{ pid: 10, ...process }] })).toEqual([verdict]);
});

test('a dip costs nothing, nor that of its relatives, until it has lasted ten minutes', () => {
  const at = (cpuPercent: number, missedSince?: Scene['missedSince']) =>
    judged({
      policy: exempting('name:python cpu>50'),
      missedSince,
      processes: [
        { pid: 10, args: 'bash run.sh' },
        { pid: 11, ppid: 10, cpuPercent },
      ],
    });
  const dip = at(0);
  expect(dip.verdicts[1]).toBe('unknown unseen-history');
  expect(dip.of(10).caution).toContain('python');
  expect(dip.validUntil).toBe(NOW);
  const since = (seconds: number) =>
    new Map([...dip.missedSince.keys()].map((key) => [key, NOW - seconds * 1000]));
  expect(at(0, since(599)).of(11).verdict).toBe('unknown');
  expect(at(0, since(600)).of(11).verdict).toBe('rogue');
  expect(at(0, since(600)).of(10).caution).toBeUndefined();
  const busy = at(99, since(600));
  expect([busy.of(11).verdict, busy.missedSince.size]).toEqual(['exempt', 0]);
});

test("what is exempt neither counts on a login node nor is flagged beside its owner's job", () => {
  const processes = [
    { pid: 10, args: 'cc1', cpuPercent: 300 },
    { pid: 11, cpuPercent: 90 },
  ];
  const login = exempting('name:cc1', 'loginNodes: { hosts: n07, cpuPercent: 100, for: 0s }');
  expect(verdictsOf({ policy: login, processes })).toEqual([EXEMPT, 'exempt login-node']);
  const { of } = judged({
    policy: exempting('flag:outside-job-limits name:cc1'),
    evidence: slurm(job('42', 'u2001')),
    processes: [...processes, { pid: 12, cgroup: slurmCgroup(42) }],
  });
  expect([of(10).flags, of(11).flags]).toEqual([[], ['outside-job-limits']]);
});

test.each(['user:u2O01 name:python', 'host:n7 name:python'])('what %s was meant for is unknown', (where) => {
  const snapshot = { listedNames: new Map([['user:u2O01', null]] as const) };
  const processes = [{ pid: 10 }, { pid: 11, args: 'sleep 9' }];
  expect(verdictsOf({ policy: exempting(where), snapshot, processes })).toEqual([
    'unknown policy-mistake',
    ROGUE,
  ]);
});

test.each([
  ['verdict:rogue', 'decides the verdict'],
  ['rsync', 'has no field'],
  ['flag:idle', 'flag of jobs'],
  ['', 'expected a query'],
])('"%s" is refused with its line', (where, cause) => {
  expect(() => parsePolicy(exempting(where), 'p.yaml')).toThrow(
    new RegExp(`^p.yaml:3: exempt.where: .*${cause}`),
  );
});

test("a mistyped host in a login node's override makes no rogue", () => {
  const policy = (hosts: string) =>
    `loginNodes: { hosts: n07, cpuPercent: 50, for: 0s, overrides: [{ hosts: ${hosts}, cpuPercent: 200 }] }`;
  const processes = [{ pid: 10, cpuPercent: 90 }];
  expect(['n7', 'n08'].flatMap((hosts) => verdictsOf({ policy: policy(hosts), processes }))).toEqual([
    'unknown policy-mistake',
    'rogue over-limit',
  ]);
});
