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
  type Scene,
} from './testing/scene';

const IN_JOB = 'managed in-job';
const ENDED = 'rogue job-ended';
const RESERVED = 'reserved owner-allocated';
const UNAVAILABLE = 'unknown scheduler-unavailable';
const inJob = [{ pid: 10, cgroup: slurmCgroup(42) }];

describe("a job's container", () => {
  test.each([
    '/system.slice/n07_slurmstepd.scope/job_42/step_batch/user/task_0',
    '/slurm_n07/uid_2001/job_42/step_0',
  ])('%s is job 42', (cgroup) => {
    const { of } = judged({ processes: [{ pid: 10, cgroup }], evidence: slurm(job('42', 'u2001')) });
    expect(of(10)).toMatchObject({ verdict: 'managed', job: '42' });
  });

  test('is managed until the grace is over, and then holds rogues, but for root', () => {
    const processes = [...inJob, { pid: 11, uid: 0, cgroup: slurmCgroup(42) }];
    const after = (seconds: number) =>
      judged({ processes, evidence: slurm(job('42', 'u2001', { endedAt: ago(seconds) })) });
    expect(after(45)).toMatchObject({ verdicts: [IN_JOB, IN_JOB], validUntil: NOW + 15_000 });
    expect(after(60).verdicts).toEqual([ENDED, 'system system-uid']);
    expect(after(60).of(10).explanation).toBe('It was left behind by job 42, which ended here at 13:59:00');
  });

  test("is not saved by its owner's next job, but is by its own second run", () => {
    const first = job('42', 'u2001', { endedAt: ago(600) });
    expect(verdictsOf({ processes: inJob, evidence: slurm(first, job('43', 'u2001')) })).toEqual([ENDED]);
    expect(verdictsOf({ processes: inJob, evidence: slurm(job('42', 'u2001'), first) })).toEqual([IN_JOB]);
  });

  test('of an ended job needs a sound answer newer than the process', () => {
    const ended = [job('42', 'u2001', { endedAt: ago(600) })];
    expect(verdictsOf({ processes: inJob, evidence: asking(answer(ended, { doubt: 'down' })) })).toEqual([
      UNAVAILABLE,
    ]);
    const fresh = [{ ...inJob[0]!, firstSeenAt: ago(1) }];
    expect(verdictsOf({ processes: fresh, evidence: slurm(...ended) })).toEqual([
      'unknown awaiting-evidence',
    ]);
  });

  test('named by SLUID is managed once matched, else unknown', () => {
    const processes = [
      { pid: 10, cgroup: '/system.slice/slurmstepd.scope/s7Q2M4X9ZK1B00/step_0/user/task_0' },
    ];
    expect(
      verdictsOf({ processes, evidence: slurm(job('42', 'u2001', { aliases: ['s7Q2M4X9ZK1B00'] })) }),
    ).toEqual([IN_JOB]);
    expect(verdictsOf({ processes, evidence: slurm(job('42', 'u2001')) })).toEqual([UNAVAILABLE]);
    expect(verdictsOf({ processes, lifetime: 'once' })).toEqual([UNAVAILABLE]);
  });

  test('of a scheduler that cannot be asked is unknown', () => {
    expect(verdictsOf({ processes: inJob, evidence: NO_SCHEDULER })).toEqual([UNAVAILABLE]);
    expect(verdictsOf({ processes: [{ pid: 10, cgroup: '/lsf/cluster/job.42.1.2' }] })).toEqual([
      UNAVAILABLE,
    ]);
  });
});

describe('a job that the scheduler does not list', () => {
  test('ended when it was first found absent, however its processes come and go', () => {
    const first = judged({ processes: inJob });
    expect(first).toMatchObject({ verdicts: [IN_JOB], validUntil: NOW + 59_000 });
    const later = {
      processes: [...inJob, { pid: 11, age: 1, cgroup: slurmCgroup(42) }],
      jobEnds: first.jobEnds,
    };
    expect(verdictsOf({ ...later, snapshot: { receivedAt: NOW + 59_000 } })).toEqual([
      ENDED,
      'unknown too-young',
    ]);
  });

  test('keeps its end after the scheduler has forgotten it', () => {
    const { jobEnds } = judged({
      processes: inJob,
      evidence: slurm(job('42', 'u2001', { endedAt: ago(3000) })),
    });
    expect(verdictsOf({ processes: inJob, jobEnds })).toEqual([ENDED]);
    expect(judged({ processes: [], jobEnds }).jobEnds.size).toBe(0);
  });

  test('is dated by its youngest process in a one-shot command', () => {
    const youngest = (age: number) =>
      verdictsOf({ lifetime: 'once', processes: [...inJob, { pid: 11, age, cgroup: slurmCgroup(42) }] });
    expect(youngest(61)).toEqual([ENDED, ENDED]);
    expect(youngest(59)).toEqual(['unknown unseen-history', 'unknown unseen-history']);
  });
});

describe('YARN', () => {
  const container = 'container_e01_1700000000000_0007_01_000002';
  const args = `java -Dyarn.app.container.log.dir=/logs/${container} Child`;
  const yarn = (endedAt: number | null) =>
    asking(
      answer([job('application_1700000000000_0007', 'u2001', { uid: null, endedAt })], {
        kind: 'yarn',
        containerKind: 'yarn',
      }),
    );

  test("a finished application's container is rogue even as the yarn user", () => {
    const processes = [
      { pid: 10, uid: USERS.yarn, args },
      { pid: 11, uid: USERS.yarn, cgroup: `/hadoop-yarn/${container}` },
    ];
    expect(verdictsOf({ processes, evidence: yarn(null) })).toEqual([IN_JOB, IN_JOB]);
    expect(verdictsOf({ processes, evidence: yarn(ago(600)) })).toEqual([ENDED, ENDED]);
  });

  test("a command line that claims another's application proves nothing", () => {
    const processes = [
      { pid: 10, args },
      { pid: 11, uid: 2002, args },
    ];
    expect(verdictsOf({ processes, evidence: yarn(null) })).toEqual([IN_JOB, 'rogue no-allocation']);
  });
});

describe('without job cgroups', () => {
  const under = (name: string, args: string | null, uid = 2001) => [
    { pid: 12, ppid: 11, uid },
    { pid: 11, ppid: 10, uid },
    { pid: 10, uid: 0, name, args },
  ];
  const step = under('slurmstepd', 'slurmstepd: [42.batch]');
  const leaf = (scene: Scene) => verdictsOf(scene)[0];

  test('what slurmstepd starts is managed while its job is live', () => {
    expect(judged({ processes: step, evidence: slurm(job('42', 'u2001')) }).of(12)).toMatchObject({
      reason: 'scheduler',
      job: '42',
    });
    expect(leaf({ processes: step, evidence: slurm(job('42', 'u2001', { endedAt: ago(600) })) })).toBe(
      'rogue rogue-parent',
    );
    expect(leaf({ processes: step, evidence: NO_SCHEDULER })).toBe(UNAVAILABLE);
    expect(leaf({ processes: under('slurmstepd', null) })).toBe(UNAVAILABLE);
  });

  test("a launcher that names no job goes by the node's jobs", () => {
    const on = (kind: 'pbs' | 'htcondor') =>
      asking(answer([job('7', 'u2001')], { kind, containerKind: kind }));
    expect(leaf({ processes: under('pbs_mom', 'pbs_mom'), evidence: on('pbs') })).toBe('managed scheduler');
    expect(leaf({ processes: under('pbs_mom', 'pbs_mom', 2002), evidence: on('pbs') })).toBe(UNAVAILABLE);
    expect(
      leaf({ processes: under('condor_starter', 'condor_starter', 2002), evidence: on('htcondor') }),
    ).toBe('managed scheduler');
  });

  test("a scheduler's own list covers those processes and their children, but no later user of a PID", () => {
    const processes = [{ pid: 10 }, { pid: 11, ppid: 10 }, { pid: 12, age: 40 }];
    const evidence = asking(
      answer([job('7', 'u2002', { pids: [10, 12] })], { requestedAt: ago(51), receivedAt: ago(50) }),
    );
    expect(verdictsOf({ processes, evidence })).toEqual([
      IN_JOB,
      'managed scheduler',
      'unknown awaiting-evidence',
    ]);
  });

  test("a rank that MPI starts through ssh is reserved, and outside its job's limits", () => {
    const { of } = judged({
      processes: under('sshd', 'sshd: u2001 [priv]'),
      evidence: slurm(job('42', 'u2001')),
    });
    expect(of(12)).toMatchObject({ verdict: 'reserved', job: '42', flags: ['outside-job-limits'] });
  });
});

describe("a process older than its owner's job", () => {
  const processes = [{ pid: 10, age: 3600 }];
  const current = job('2', 'u2001', { startedAt: ago(600) });
  const EARLY = 'rogue predates-allocation';

  test('is rogue if it is older by more than minAge', () => {
    const aged = [
      { pid: 10, age: 631 },
      { pid: 11, age: 629 },
    ];
    expect(verdictsOf({ processes: aged, evidence: slurm(current) })).toEqual([EARLY, RESERVED]);
  });

  test('is reserved if earlier jobs reach back to it with no gap longer than the grace', () => {
    const before = (gap: number) => [
      job('0', 'u2001', { endedAt: ago(2000) }),
      current,
      job('1', 'u2001', { startedAt: ago(2000), endedAt: ago(600 + gap) }),
    ];
    expect(verdictsOf({ processes, evidence: slurm(...before(60)) })).toEqual([RESERVED]);
    expect(verdictsOf({ processes, evidence: slurm(...before(61)) })).toEqual([EARLY]);
  });

  test('is unknown if the console did not watch the gap before the job', () => {
    const since = (seconds: number) =>
      verdictsOf({ processes, evidence: asking(answer([current], { watchedSince: ago(seconds) })) });
    expect(since(660)).toEqual(['unknown unseen-history']);
    expect(since(661)).toEqual([EARLY]);
  });

  test('is reserved under a reservation, on a login node, or if the start is not given', () => {
    expect(
      verdictsOf({ processes, evidence: slurm(current), policy: 'reservations: {user: u2001}' }),
    ).toEqual([RESERVED]);
    expect(
      verdictsOf({ processes, evidence: slurm(current, job('maint', 'u2001', { kind: 'reservation' })) }),
    ).toEqual([RESERVED]);
    expect(verdictsOf({ processes, evidence: slurm(current), policy: 'loginNodes: {hosts: n07}' })).toEqual([
      RESERVED,
    ]);
    expect(verdictsOf({ processes, evidence: slurm({ ...current, startedAt: null }) })).toEqual([RESERVED]);
  });

  test('is unknown while the scheduler is in doubt', () => {
    expect(verdictsOf({ processes, evidence: asking(answer([current], { doubt: 'down' })) })).toEqual([
      UNAVAILABLE,
    ]);
  });
});
