import { describe, expect, test } from 'vitest';
import { answered } from '../config/policy/testing/directory';
import { judged, type Scene, USERS, verdictsOf } from './testing/scene';

const [ROGUE, MISTAKE, EXEMPT] = ['rogue no-allocation', 'unknown policy-mistake', 'exempt policy'];
const RESERVED = 'reserved owner-allocated';
const THREE_USERS = [
  { pid: 11, uid: USERS.u2001 },
  { pid: 12, uid: USERS.u2002 },
  { pid: 13, uid: USERS.u2003, gids: [100, 200] },
];
const under = (policy: string, scene: Partial<Scene> = {}) =>
  verdictsOf(answered({ policy, processes: THREE_USERS, ...scene }));

describe('users and groups', () => {
  test.each([
    ['exempt: { users: u2001 u2002 }', EXEMPT],
    ['exempt: { users: [u2001 u2002] }', EXEMPT],
    ['exempt:\n  users:\n    u2001\n    u2002', EXEMPT],
    ['exempt:\n  users:\n    - u2001\n      u2002', EXEMPT],
    ['exempt:\n  users:\n    - u2001\n      - u2002', EXEMPT],
    ['exempt:\n  users: |\n    u2001\n    u2002\n', EXEMPT],
    ['exempt: { users: 2001 2002 }', EXEMPT],
    ['reservations: [{ user: u2001 u2002 }]', RESERVED],
    ['serviceUsers: u2001 u2002 hdfs hive', 'system service'],
    ['schedulerUsers: U2001 u2002', 'managed scheduler'],
  ])('%j is read as meant', (policy, verdict) => {
    expect(under(policy)).toEqual([verdict, verdict, ROGUE]);
  });

  test.each([
    'U2001',
    'u20001',
    'u2010',
    'u2OO1',
    'u2001.',
    '-u2001',
    'u2001@example.org',
    'HPC\\u2001',
    'u2*1',
    'u2001 nosuch',
    '“u2001”',
  ])('u2001 typed as %j is unknown, in every list', (typed) => {
    const name = JSON.stringify(typed);
    for (const policy of [
      `exempt: {users: ${name}}`,
      `reservations: {user: ${name}}`,
      `serviceUsers: ${name}`,
    ])
      expect(under(policy)).toEqual([MISTAKE, ROGUE, ROGUE]);
  });

  test('names after dashes with no space are unknown', () => {
    expect(under('exempt:\n  users:\n    -u2001\n    -u2002')).toEqual([MISTAKE, MISTAKE, ROGUE]);
  });

  test.each([
    'groups: hpcadmn',
    'groups: HPCadmin',
    'groups: "%hpcadmin"',
    'users: hpcadmin',
    'users: "@hpcadmin"',
  ])('exempt %j leaves the members unknown', (list) => {
    expect(under(`exempt: {${list}}`)).toEqual([ROGUE, ROGUE, MISTAKE]);
  });

  test("what a mistyped scheduler's user started is unknown, whoever owns it", () => {
    const processes = [{ pid: 10, uid: USERS.ducc }, { pid: 11, ppid: 10 }, { pid: 12 }];
    expect(under('schedulerUsers: dcuc', { processes })).toEqual([MISTAKE, MISTAKE, ROGUE]);
  });

  test("a directory's own spelling of a name is taken", () => {
    const scene = answered(
      { policy: 'exempt: {users: U2001@AD}', processes: THREE_USERS },
      { 'user:U2001@AD': { id: 2001, name: 'u2001' } },
    );
    expect(verdictsOf(scene)).toEqual([EXEMPT, ROGUE, ROGUE]);
  });

  test.each([
    ['a real user who runs nothing', 'exempt: {users: backup}'],
    ['a closed account of the same series', 'exempt: {users: u2009}'],
    ['a name like no other', 'exempt: {users: nosuch}'],
    ['a real group with a space in its name', 'exempt: {groups: domain users}'],
    ['a reservation that has ended', 'reservations: {user: U2001, until: 2020-01-01}'],
    ["another node's reservation", 'reservations: {user: U2001, hosts: n08}'],
  ])('%s spares nobody else', (_, policy) => {
    expect(under(policy)).toEqual([ROGUE, ROGUE, ROGUE]);
  });

  test('a real user is no slip for another, however alike', () => {
    const scene = { names: { 2001: 'backups', 2002: 'ann' } };
    expect(under('exempt: {users: [backup, ann lee]}', scene)).toEqual([ROGUE, ROGUE, ROGUE]);
  });

  test('until the directory answers, only those who may be meant wait for it', () => {
    const waiting = 'unknown awaiting-evidence';
    expect(verdictsOf({ policy: 'exempt: {users: u2001 u2002}', processes: THREE_USERS })).toEqual([
      waiting,
      waiting,
      ROGUE,
    ]);
  });

  test('youth does not hide the doubt, and the evidence names the right line', () => {
    const policy = 'exempt:\n  users:\n    - U2001\n    - U2002';
    const { of } = judged(answered({ policy, processes: [{ pid: 11 }, { pid: 12, uid: 2002, age: 1 }] }));
    expect(of(12).explanation).toBe('"U2002" in the policy\'s exempt.users looks meant for u2002 (p.yaml:4)');
  });
});

describe('hosts', () => {
  const reserving = (hosts: string, scene: Partial<Scene> = {}) =>
    under(`reservations: {user: u2001, hosts: ${JSON.stringify(hosts)}}`, { host: 'gpu07', ...scene });

  test.each(['GPU07', 'gpu07.hpc.example', 'gpu06 gpu07', 'gpu06;gpu07'])('%j is read as meant', (hosts) => {
    expect(reserving(hosts)).toEqual([RESERVED, ROGUE, ROGUE]);
  });

  test.each([
    'gpu7',
    'gpu[1-16]',
    'gup07',
    'gp07',
    'gpu-07',
    'gpuO7',
    'gpu0*',
    'gpu',
    'all',
    'gpu05-08',
    'gpu05-gpu08',
    'gpu{05..08}',
    'root@gpu07',
    'gpu07:22',
    'gpu07-ib',
    '-gpu07',
  ])('%j leaves its tenant unknown there, and nobody else', (hosts) => {
    expect(reserving(hosts)).toEqual([MISTAKE, ROGUE, ROGUE]);
  });

  test('so does another domain', () => {
    expect(reserving('gpu07.hpc.exmaple', { host: 'gpu07.hpc.example' })).toEqual([MISTAKE, ROGUE, ROGUE]);
  });

  test.each(['gpu08', 'gpu70', 'cpu07', 'gpu[01-16]!gpu07', 'gpu01-04', 'login1'])(
    '%j is another node',
    (hosts) => {
      expect(reserving(hosts)).toEqual([ROGUE, ROGUE, ROGUE]);
    },
  );

  test('a node that the cluster has is no slip for another', () => {
    expect(reserving('vgpu07', { isKnownHost: (name) => name === 'vgpu07' })).toEqual([ROGUE, ROGUE, ROGUE]);
    expect(reserving('vgpu07')).toEqual([MISTAKE, ROGUE, ROGUE]);
  });

  test("the name of a group leaves its tenant unknown on the group's nodes", () => {
    expect(reserving('@fat', { hostGroups: ['fat'] } as Partial<Scene>)).toEqual([MISTAKE, ROGUE, ROGUE]);
  });

  test('two slips in one reservation', () => {
    expect(under('reservations: {user: U2001, hosts: n7}')).toEqual([MISTAKE, ROGUE, ROGUE]);
  });

  test('everyone on a mistyped login node is unknown', () => {
    expect(under('loginNodes: {hosts: logn1}', { host: 'login1' })).toEqual([MISTAKE, MISTAKE, MISTAKE]);
  });
});

describe('commands', () => {
  const running = (commands: string, args: string, name?: string) =>
    under(`exempt:\n  commands: ${commands}`, { processes: [{ pid: 11, args, ...(name && { name }) }] })[0];

  test.each([
    ['[/usr/bin/tar]', 'tar czf a.tgz .'],
    ['[/usr/bin/tar]', '/bin/tar czf a.tgz .'],
    ['[tar]', '/usr/bin/tar czf a.tgz .'],
    ['[/usr/bin/rsync -a /c++/ /dst/]', '/usr/bin/rsync -a /c++/ /dst/'],
    ['[/usr/bin/rsync -a --exclude=*.o /src/ /dst/]', '/usr/bin/rsync -a --exclude=*.o /src/ /dst/'],
    ['["python -c import os, time"]', 'python -c import os, time'],
    ['|\n    /usr/bin/rsync\n    /usr/bin/tar\n', 'tar c .'],
  ])('%j exempts %j', (commands, args) => {
    expect(running(commands, args)).toBe(EXEMPT);
  });

  test('a script is exempt though its interpreter comes first', () => {
    expect(running('[/opt/backup.sh]', '/bin/sh -e /opt/backup.sh /home', 'backup.sh')).toBe(EXEMPT);
  });

  test.each([
    ['[/usr/bin/rsnyc]', 'rsync -a . /dst'],
    ['[Rsync]', 'rsync -a . /dst'],
    ['[/opt/bin/mirror]', 'mirror --all'],
    ['[/opt/bin/mirror]', './mirror --all'],
    ['[mirror]', '/opt/bin/mirror --all'],
    ['[/opt/mirror.py]', 'python3 -u /opt/mirror.py'],
    ['[/opt/bin/*]', '/opt/bin/mirror'],
    ['["^python.*mirror.*"]', 'python3 /opt/mirror.py'],
    ['rsync tar', 'tar c .'],
    ['[/usr/bin/rsync /usr/bin/tar]', 'tar c .'],
    ['"rsync,tar"', 'tar c .'],
    ['\n    /opt/bin/mirror\n    sleep 600', 'sleep 600'],
    ['[sh -c "sleep 600"]', 'sh -c sleep 600'],
  ])('%j leaves %j unknown', (commands, args) => {
    expect(running(commands, args)).toBe(MISTAKE);
  });

  test.each([
    ['[/usr/bin/zip]', 'gzip big'],
    ['[/usr/bin/python]', '/home/u2001/env/bin/python train.py'],
    ['[/usr/bin/python /opt/mirror.py]', 'python train.py'],
    ['[sleep 600]', 'sleep 601'],
    ['["git gc"]', 'git clone x'],
    ['[/opt/backup.sh]', 'vim /opt/backup.sh'],
  ])('%j is not meant for %j', (commands, args) => {
    expect(running(commands, args)).toBe(ROGUE);
  });
});
