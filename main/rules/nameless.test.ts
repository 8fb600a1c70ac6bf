import { describe, expect, test } from 'vitest';
import { ago, job, judged, NO_SCHEDULER, slurm, slurmCgroup, verdictsOf } from './testing/scene';

const ROGUE = 'rogue no-allocation';
const DOUBT = 'unknown unreadable';
const nameless = { processes: [{ pid: 10, uid: 4000 }], names: { 4000: null }, evidence: NO_SCHEDULER };

describe('a uid with no name', () => {
  test.each([
    'reservations: [{user: NAME}]',
    'exempt: {users: [NAME]}',
    'schedulerUsers: [NAME]',
    'serviceUsers: [NAME]',
  ])('may be the user of "%s" until the node knows that user by another uid', (setting) => {
    const policy = setting.replace('NAME', 'backup');
    expect(verdictsOf({ ...nameless, policy })).toEqual([DOUBT]);
    expect(judged({ ...nameless, policy }).of(10).explanation).toMatch(
      /^The uid 4000 has no name .* may be backup/,
    );
    expect(verdictsOf({ ...nameless, policy, names: { 4000: null, 4001: 'backup' } })).toEqual([ROGUE]);
    expect(verdictsOf({ ...nameless, policy: setting.replace('NAME', '4001') })).toEqual([ROGUE]);
  });

  test.each([
    ['job-ended', { cgroup: slurmCgroup(7) }, { endedAt: ago(600) }, ''],
    ['predates-allocation', {}, { startedAt: ago(600) }, ''],
    ['over-limit', { cpuPercent: 800 }, null, 'loginNodes: {hosts: n07, cpuPercent: 100, for: 0s}'],
  ])('is not charged with %s while it may be exempt', (reason, given, times, policy) => {
    const evidence = times ? slurm(job('7', 'u2001', { uid: 4000, ...times })) : slurm();
    const scene = { ...nameless, processes: [{ pid: 10, uid: 4000, ...given }], evidence };
    expect(verdictsOf({ ...scene, policy })).toEqual([`rogue ${reason}`]);
    expect(verdictsOf({ ...scene, policy: `${policy}\nexempt: {users: [backup]}` })).toEqual([DOUBT]);
  });

  test("passes the doubt that it is the scheduler's to what it started", () => {
    const processes = [...nameless.processes, { pid: 11, ppid: 10 }];
    expect(verdictsOf({ ...nameless, processes, policy: 'schedulerUsers: [Launcher]' })).toEqual([
      DOUBT,
      DOUBT,
    ]);
  });

  test.each(['-Dproc_datanode', '-Dzookeeper.log.dir=/log', '-Dkafka.logs.dir=/log'])(
    'may be a default service user if it runs java %s',
    (option) => {
      const withJava = (args: string) =>
        verdictsOf({ ...nameless, processes: [...nameless.processes, { pid: 11, uid: 4000, args }] });
      expect(withJava(`/usr/bin/java ${option} Main`)).toEqual([DOUBT, DOUBT]);
      expect(withJava('/usr/bin/java -Xmx1g Main')).toEqual([ROGUE, ROGUE]);
    },
  );
});

test('a gid with no name may be an exempt group until the node knows that group by another gid', () => {
  const withGroups = (...groups: [number, string | null][]) =>
    verdictsOf({
      processes: [{ pid: 10, gids: [700] }],
      policy: 'exempt: {groups: [operators]}',
      snapshot: { groupNames: new Map(groups) },
    });
  expect(withGroups([700, null])).toEqual([DOUBT]);
  expect(withGroups([700, null], [701, 'operators'])).toEqual([ROGUE]);
  expect(withGroups([700, 'staff'])).toEqual([ROGUE]);
});
