import { describe, expect, test } from 'vitest';
import {
  ago,
  asking,
  job,
  judged,
  NO_SCHEDULER,
  NOW,
  slurm,
  slurmCgroup,
  answer,
  USERS,
  verdictsOf,
  WALL,
} from './testing/scene';

const ROGUE = 'rogue no-allocation';
const WAITING = 'unknown awaiting-evidence';
const DOCKER = `/system.slice/docker-${'9f3c'.repeat(16)}.scope`;

describe('protected processes', () => {
  test("init, kernel threads, zombies and the console's own are the system's", () => {
    const processes = [
      { pid: 1, uid: 2001 },
      { pid: 2, kernelThread: true },
      { pid: 3, state: 'Z' },
      { pid: 4 },
    ];
    expect(verdictsOf({ processes, snapshot: { ownPids: new Set([4]) } })).toEqual(
      Array(4).fill('system protected'),
    );
  });

  test("another console is the system's once confirmed, and an imitation earns nothing", () => {
    const otherConsoles = new Map([
      [10, 'confirmed'],
      [11, 'pending'],
      [12, 'unconfirmed'],
    ] as const);
    const { verdicts, of } = judged({
      processes: [{ pid: 10 }, { pid: 11 }, { pid: 12 }],
      snapshot: { otherConsoles },
    });
    expect(verdicts).toEqual(['system protected', WAITING, ROGUE]);
    expect(of(12).explanation).toMatch(/anyone can imitate one: if it is one, add u2001 to exempt.users$/);
    expect(of(12).caution).toBeUndefined();
  });

  test("a kernel thread's or a daemon's name, or a zombie with live threads, protects nothing", () => {
    const processes = [
      { pid: 10, name: 'kworker/0:1', args: '[kworker/0:1]' },
      { pid: 11, state: 'Z', threads: 5 },
      { pid: 12, args: 'slurmstepd: [42.batch]', name: 'slurmstepd' },
      { pid: 13, ppid: 12 },
    ];
    expect(verdictsOf({ processes, evidence: slurm(job('42', 'u2002')) })).toEqual([
      ROGUE,
      ROGUE,
      ROGUE,
      'rogue rogue-parent',
    ]);
  });
});

describe('exemptions', () => {
  const policy =
    "exempt: {users: [u2002, 2003], groups: [hpcadmin], commands: [/usr/bin/rsync, '/backup\\.py --nightly/']}";

  test('go by user, uid, group, executable and pattern', () => {
    const processes = [
      { pid: 10, uid: 2002 },
      { pid: 11, uid: 2003 },
      { pid: 12, gids: [100, 200] },
      { pid: 13, args: '/usr/bin/rsync -a x y' },
      { pid: 14, args: 'python /opt/backup.py --nightly' },
      { pid: 15, args: '/tmp/usr/bin/rsync -a' },
      { pid: 16, args: 'python /usr/bin/rsync' },
    ];
    expect(verdictsOf({ processes, policy })).toEqual([...Array(5).fill('exempt policy'), ROGUE, ROGUE]);
  });

  test("cover the console's account unless turned off", () => {
    const processes = [{ pid: 10, uid: USERS.admin }];
    expect(verdictsOf({ processes })).toEqual(['exempt policy']);
    expect(verdictsOf({ processes, policy: 'exempt: {self: false}' })).toEqual([ROGUE]);
  });

  test('hold back a verdict while what they go by is unread', () => {
    const processes = [
      { pid: 10, args: null },
      { pid: 11, gids: [999] },
    ];
    expect(verdictsOf({ processes, policy })).toEqual([WAITING, WAITING]);
    expect(verdictsOf({ processes })).toEqual([ROGUE, ROGUE]);
  });

  test('may cover a process that has wiped its arguments', () => {
    const processes = [{ pid: 10, args: '' }];
    expect(verdictsOf({ processes, policy })).toEqual(['unknown unreadable']);
    expect(verdictsOf({ processes })).toEqual([ROGUE]);
  });

  test('end on a pattern that would hang a backtracking engine', () => {
    const processes = [{ pid: 10, args: `${'a'.repeat(8000)}!` }];
    expect(verdictsOf({ processes, policy: "exempt: {commands: ['/^(a+)+$/']}" })).toEqual([ROGUE]);
  });
});

describe('owners', () => {
  test('an unread owner or an unanswered name is never rogue', () => {
    const processes = [
      { pid: 10, uid: null },
      { pid: 11, uid: 4000 },
    ];
    expect(verdictsOf({ processes })).toEqual(['unknown unreadable', WAITING]);
  });

  test('a uid with no name is judged by its number', () => {
    const scene = { processes: [{ pid: 10, uid: 4000 }], names: { 4000: null } };
    expect(judged(scene).of(10).explanation).toMatch(/^4000 has no job on n07/);
    expect(verdictsOf({ ...scene, evidence: slurm(job('1', 'u2001', { uid: 4000 })) })).toEqual([
      'reserved owner-allocated',
    ]);
  });

  test('long names that start alike are kept apart', () => {
    const { verdicts, of } = judged({
      processes: [
        { pid: 10, uid: 5001 },
        { pid: 11, uid: 5002 },
      ],
      names: { 5001: 'research_alpha', 5002: 'research_beta' },
      evidence: slurm({ ...job('7', 'u2001'), user: 'research_alpha', uid: null }),
    });
    expect(verdicts).toEqual(['reserved owner-allocated', ROGUE]);
    expect(of(11).explanation).toContain('research_beta has no job');
  });

  test("a subordinate uid counts as its owner's, but a named uid in its range does not", () => {
    const subordinateUids = [
      { owner: 'u2001', first: 100_000, count: 65_536 },
      { owner: '2002', first: 200_000, count: 65_536 },
      { owner: 'idle', first: 300_000, count: 65_536 },
    ];
    const { verdicts, of } = judged({
      processes: [100_005, 200_005, 100_006, 300_005].map((uid, index) => ({ pid: 10 + index, uid })),
      names: { 100_005: null, 200_005: null, 100_006: 'directory_user', 300_005: null },
      facts: { subordinateUids },
      evidence: slurm(job('1', 'u2001'), { ...job('2', 'u2001'), user: 'idle', uid: 2500 }),
    });
    expect(verdicts).toEqual(['reserved owner-allocated', ROGUE, ROGUE, 'reserved owner-allocated']);
    expect(of(11).explanation).toMatch(/^u2002 /);
  });
});

describe('the system', () => {
  test('has low uids, nobody and service users', () => {
    const processes = [0, 999, 65_534, USERS.hdfs].map((uid, index) => ({ pid: 10 + index, uid }));
    expect(verdictsOf({ processes })).toEqual([...Array(3).fill('system system-uid'), 'system service']);
  });

  test.each([
    [62_001, 'carol', '/user.slice/user-62001.slice/session-4.scope', ROGUE],
    [62_001, 'carol', '/system.slice/cron.service', ROGUE],
    [64_030, 'carol', '/', ROGUE],
    [62_001, 'exporter', '/system.slice/exporter.service', 'system service'],
    [62_001, null, '/system.slice/exporter.service', 'system service'],
    [64_030, 'slurm', '/', 'system system-uid'],
    [2500, 'nova', '/', ROGUE],
  ])('goes by no range of uids alone: %i, named %s, in %s is %s', (uid, name, cgroup, verdict) => {
    expect(verdictsOf({ processes: [{ pid: 10, uid, cgroup }], names: { [uid]: name } })).toEqual([verdict]);
  });

  test("starts users at the policy's uid, else the node's", () => {
    const scene = { processes: [{ pid: 10, uid: 600 }], names: { 600: 'early' }, facts: { minUid: 500 } };
    expect(verdictsOf(scene)).toEqual([ROGUE]);
    expect(verdictsOf({ ...scene, policy: 'minUid: 601' })).toEqual(['system system-uid']);
  });

  test.each([
    ['/system.slice/hadoop-hdfs-datanode.service', 'system service'],
    ['/system.slice/ssh.service', ROGUE],
    ['/system.slice/system-sshd.slice/sshd@3-10.0.0.1:22.service', ROGUE],
    ['/system.slice/crond.service', ROGUE],
    ['/system.slice/atd.service', ROGUE],
    ['/system.slice/gdm.service', ROGUE],
    ['/system.slice/slurmd.service', ROGUE],
    ['/system.slice/slurmstepd.scope/system', ROGUE],
    ['/user.slice/user-2001.slice/user@2001.service/system.slice/nginx.service', ROGUE],
    ['/user.slice/user-2001.slice/user@2001.service/slurmstepd.scope/job_42', ROGUE],
    ['/user.slice/user-2001.slice/user@2001.service/kubepods/pod12345678', ROGUE],
    ['/system.slice/pod-a.slice:cri-containerd:9f3c', 'managed in-job'],
  ])("a user's process in %s is %s", (cgroup, verdict) => {
    expect(verdictsOf({ processes: [{ pid: 10, cgroup }], evidence: slurm(job('42', 'u2002')) })).toEqual([
      verdict,
    ]);
  });
});

describe('containers', () => {
  test.each(['unknown', 'exempt', 'rogue'])(
    'one with no known starter is %s if the policy says so',
    (verdict) => {
      const processes = [{ pid: 10, uid: 0, cgroup: DOCKER }];
      expect(verdictsOf({ processes, policy: `containers: ${verdict}` })).toEqual([`${verdict} container`]);
    },
  );

  test('a rootless one is judged by the user who started it', () => {
    const cgroup = (uid: number) =>
      `/user.slice/user-${uid}.slice/user@${uid}.service/libpod-${'ab'.repeat(32)}.scope`;
    const processes = [
      { pid: 10, uid: 100_000, cgroup: cgroup(2001) },
      { pid: 11, uid: 200_000, cgroup: cgroup(2002) },
    ];
    const names = { 100_000: null, 200_000: null };
    expect(verdictsOf({ processes, names, evidence: slurm(job('1', 'u2001')) })).toEqual([
      'reserved owner-allocated',
      ROGUE,
    ]);
  });

  test('the one that holds the whole node says nothing', () => {
    const processes = [1, 10, 11].map((pid) => ({ pid, uid: pid === 11 ? 2001 : 0, cgroup: DOCKER }));
    expect(verdictsOf({ processes, policy: 'containers: rogue' })).toEqual([
      'system protected',
      'system system-uid',
      ROGUE,
    ]);
  });
});

describe('evidence', () => {
  const processes = [{ pid: 10, firstSeenAt: ago(10) }];

  test.each([
    ['requested before the process was seen', asking(answer([], { requestedAt: ago(11) })), WAITING],
    ['never given', asking(answer([], { requestedAt: null })), WAITING],
    ['in doubt', asking(answer([], { doubt: 'it hides jobs' })), 'unknown scheduler-unavailable'],
    [
      'in doubt from one of two',
      asking(answer(), answer([], { doubt: 'down' })),
      'unknown scheduler-unavailable',
    ],
    ['from nobody', asking(), 'unknown scheduler-unavailable'],
    ['still being looked for', { mode: 'searching' as const, answers: [] }, WAITING],
    ['not found by auto', { mode: 'undecided' as const, answers: [] }, 'unknown no-scheduler'],
    ['empty and complete', slurm(), ROGUE],
    ['not needed', NO_SCHEDULER, ROGUE],
  ])('an answer that is %s', (_, evidence, verdict) => {
    expect(verdictsOf({ processes, evidence })).toEqual([verdict]);
  });

  test('gives way to a policy that was not in force when it was gathered', () => {
    const policy = 'scheduler: none';
    expect(verdictsOf({ processes, policy, evidence: { mode: 'undecided', answers: [] } })).toEqual([ROGUE]);
    expect(verdictsOf({ processes, policy, evidence: slurm(job('1', 'u2001')) })).toEqual([ROGUE]);
    expect(
      verdictsOf({ processes, policy: 'scheduler: slurm', evidence: { mode: 'none', answers: [] } }),
    ).toEqual([WAITING]);
  });

  test('is spelt out with absolute times, once for like processes', () => {
    const { of } = judged({
      processes: [{ pid: 10 }, { pid: 11 }],
      evidence: slurm(job('4242', 'u2001', { endedAt: ago(300) })),
    });
    expect(of(10).explanation).toBe(
      'u2001 has no job on n07; Slurm was asked at 13:59:58; their job 4242 ended here at 13:55:00',
    );
    expect(of(11)).toBe(of(10));
  });

  test('a young process waits, and the result says until when', () => {
    const { verdicts, validUntil } = judged({
      processes: [{ pid: 10, age: 20 }, { pid: 11, age: 5 }, { pid: 12 }],
    });
    expect(verdicts).toEqual(['unknown too-young', 'unknown too-young', ROGUE]);
    expect(validUntil).toBe(NOW + 10_000);
    expect(judged({ processes: [{ pid: 12 }] }).validUntil).toBe(Infinity);
  });

  test("a rogue's young child is not merely young while it may be exempt", () => {
    const processes = [{ pid: 10 }, { pid: 11, ppid: 10, age: 1 }, { pid: 12, ppid: 10, age: 1, args: null }];
    expect(verdictsOf({ processes, policy: 'exempt: {commands: /usr/bin/rsync}' })).toEqual([
      ROGUE,
      'unknown too-young',
      WAITING,
    ]);
  });
});

describe('reservations', () => {
  const under = (reservation: string, host = 'n07') =>
    judged({
      host,
      processes: [{ pid: 10 }],
      evidence: NO_SCHEDULER,
      policy: `reservations: [{user: u2001, ${reservation}}]`,
    });
  const at = (seconds: number) => new Date(WALL + seconds * 1000).toISOString();

  test('cover their hosts, in any letter case and with or without a domain', () => {
    expect(under('hosts: "N[01-08]"', 'n07.cluster').verdicts).toEqual(['reserved owner-allocated']);
    expect(under('hosts: "n[01-06]"').of(10).explanation).toBe('u2001 has no reservation on n07');
  });

  test('last from their start until the grace after their end', () => {
    expect(under(`until: ${at(-50)}`)).toMatchObject({
      verdicts: ['reserved owner-allocated'],
      validUntil: NOW + 10_000,
    });
    expect(under(`until: ${at(-60)}`).verdicts).toEqual([ROGUE]);
    expect(under(`from: ${at(5)}`)).toMatchObject({ verdicts: [ROGUE], validUntil: NOW + 5000 });
  });
});

describe('ancestry', () => {
  const family = [{ pid: 30 }, { pid: 20, ppid: 30, uid: 0 }, { pid: 10, ppid: 20 }];

  test("passes through a setuid helper, whatever the lines' order", () => {
    expect(verdictsOf({ processes: family })).toEqual([ROGUE, 'system system-uid', 'rogue rogue-parent']);
    expect(verdictsOf({ processes: family.toReversed() })).toEqual([
      'rogue rogue-parent',
      'system system-uid',
      ROGUE,
    ]);
  });

  test('survives cycles, missing parents and great depth', () => {
    const odd = [
      { pid: 10, ppid: 11 },
      { pid: 11, ppid: 10 },
      { pid: 12, ppid: 12 },
      { pid: 13, ppid: 999 },
    ];
    expect(verdictsOf({ processes: odd })).toEqual([
      'rogue rogue-parent',
      'rogue rogue-parent',
      ROGUE,
      ROGUE,
    ]);
    const chain = Array.from({ length: 20_000 }, (_, index) => ({
      pid: 20_001 - index,
      ppid: 20_000 - index,
    }));
    expect(verdictsOf({ processes: chain }).filter((verdict) => verdict === ROGUE)).toHaveLength(1);
  });

  test("a rogue's child keeps its own owner's allocation", () => {
    const processes = [{ pid: 10 }, { pid: 11, ppid: 10, uid: 2002 }];
    expect(verdictsOf({ processes, evidence: slurm(job('1', 'u2002')) })).toEqual([
      ROGUE,
      'reserved owner-allocated',
    ]);
  });

  test("what a scheduler's user starts is managed, in any letter case", () => {
    const processes = [
      { pid: 10, uid: USERS.ducc },
      { pid: 11, ppid: 10 },
      { pid: 12, ppid: 11 },
    ];
    expect(verdictsOf({ processes, policy: 'schedulerUsers: DUCC' })).toEqual(
      Array(3).fill('managed scheduler'),
    );
    expect(
      verdictsOf({ processes, policy: 'schedulerUsers: DUCC', names: { [USERS.ducc]: undefined } }),
    ).toEqual(Array(3).fill(WAITING));
  });
});

describe('DUCC', () => {
  const properties = 'ducc.agent.rogue.process.exclusion.filter = sshd:,-bash';
  const processes = [
    { pid: 10, args: 'java -Dducc.deploy.components=orchestrator Main' },
    { pid: 11, args: 'java -Dactivemq.base=/opt/mq -jar mq.jar' },
    { pid: 12, args: 'java -Dducc.deploy.components=uima-as Main' },
    { pid: 13, args: 'sshd: u2001@pts/0', executable: 'sshd: u2001@pts/0' },
    { pid: 14, uid: USERS.ducc },
    { pid: 15, ppid: 14, cgroup: '/ducc/7.1' },
  ];

  test("its settings give its agent's verdicts", () => {
    const managed = 'managed scheduler';
    expect(verdictsOf({ processes, policy: properties, evidence: NO_SCHEDULER })).toEqual([
      managed,
      managed,
      ROGUE,
      'exempt policy',
      managed,
      managed,
    ]);
  });

  test('its patterns count under no other settings', () => {
    expect(verdictsOf({ processes: processes.slice(0, 2) })).toEqual([ROGUE, ROGUE]);
  });
});

test("a user on another's GPU is flagged, and the verdict stays", () => {
  const gpu = (index: number) => [{ index, uuid: `GPU-${index}`, memoryBytes: 1 }];
  const { of, verdicts } = judged({
    processes: [
      { pid: 10, gpus: gpu(0), cgroup: slurmCgroup(1) },
      { pid: 11, gpus: gpu(1), cgroup: slurmCgroup(1) },
      { pid: 12, gpus: gpu(1), uid: 2003 },
      { pid: 13, gpus: gpu(2), uid: 2003 },
    ],
    evidence: slurm(job('1', 'u2001', { gpuIndexes: [0] }), job('2', 'u2002', { gpuIndexes: [1] })),
  });
  expect(verdicts).toEqual(['managed in-job', 'managed in-job', ROGUE, ROGUE]);
  expect([10, 11, 12, 13].map((pid) => of(pid).flags)).toEqual([[], ['foreign-gpu'], ['foreign-gpu'], []]);
  expect(of(11).explanation).toContain("GPU 1, which was granted to u2002's job 2");
});
