import { describe, expect, test } from 'vitest';
import { indexActiveJobs } from '../schedulers/active-jobs';
import {
  ago,
  asking,
  job,
  judged,
  NOW,
  slurm,
  slurmCgroup,
  answer,
  USERS,
  verdictsOf,
  type Sketch,
} from './testing/scene';

const ROGUE = 'rogue no-allocation';
const ENDED = 'rogue job-ended';
const IN_JOB = 'managed in-job';
const DOUBTED = 'unknown scheduler-unavailable';

const stepd = (id: number, more: Partial<Sketch> = {}) => ({
  pid: 5,
  uid: 0,
  age: 4000,
  name: 'slurmstepd',
  args: `slurmstepd: [${id}.batch]`,
  ...more,
});
const task = { pid: 10, cgroup: slurmCgroup(42) };
const rank = { pid: 11 };
const stranger = { pid: 12, uid: 2002 };
const dropped = job('42', 'u2001', { endedAt: ago(600), unlisted: true });
const pending = (id: string, user: keyof typeof USERS) =>
  indexActiveJobs([{ ...job(id, user), live: false, submittedAt: null }]);

describe('a job that Slurm does not list', () => {
  test.each([
    ['never listed', 'standing', slurm()],
    ['never listed', 'once', slurm()],
    ['listed before', 'standing', slurm(dropped)],
  ] as const)(
    "%s, in a %s watch: it and its owner's other work are in doubt while its launcher lives",
    (_, lifetime, evidence) => {
      const { verdicts, of } = judged({ processes: [task, rank, stranger, stepd(42)], evidence, lifetime });
      expect(verdicts.slice(0, 3)).toEqual([DOUBTED, DOUBTED, ROGUE]);
      expect(of(10).explanation).toContain(
        'job 42, which Slurm does not list here, though its slurmstepd (PID 5) is alive',
      );
      expect(of(11).explanation).toContain('u2001 may still have job 42 here');
    },
  );

  test('is the same without job cgroups', () => {
    const processes = [{ pid: 10, ppid: 5 }, rank, stranger, stepd(42)];
    expect(verdictsOf({ processes, lifetime: 'once' }).slice(0, 3)).toEqual([DOUBTED, DOUBTED, ROGUE]);
  });

  test('keeps its owner in doubt when its only step here has none of their processes', () => {
    expect(verdictsOf({ processes: [rank, stepd(42)], evidence: slurm(dropped) })[0]).toBe(DOUBTED);
    expect(verdictsOf({ processes: [rank], evidence: slurm(dropped) })).toEqual([ROGUE]);
  });

  test.each([
    ["another job's", stepd(43), ENDED],
    ["a user's imitation", stepd(42, { uid: 2001 }), ENDED],
    ['a dead one', stepd(42, { state: 'Z' }), ENDED],
    ['an unread one that is older than the job', stepd(42, { args: null }), 'unknown awaiting-evidence'],
    ['an unread one that is younger', stepd(42, { args: null, age: 1 }), ENDED],
    ["an unread one in the job's cgroup", stepd(42, { args: null, cgroup: slurmCgroup(42) }), DOUBTED],
  ])('with %s for a launcher', (_, launcher, verdict) => {
    expect(verdictsOf({ processes: [task, launcher], evidence: slurm(dropped) })[0]).toBe(verdict);
  });

  test.each([[slurm()], [slurm(dropped)]])('gets its grace from when the launcher is gone', (evidence) => {
    const alive = judged({ processes: [task, stepd(42)], evidence });
    const gone = judged({ processes: [task], evidence, jobEnds: alive.jobEnds });
    expect(gone).toMatchObject({ verdicts: [IN_JOB], validUntil: NOW + 60_000 });
    const later = {
      processes: [task],
      evidence,
      jobEnds: gone.jobEnds,
      snapshot: { receivedAt: NOW + 60_000 },
    };
    expect(verdictsOf(later)).toEqual([ENDED]);
  });
});

test("a stuck launcher does not outweigh the scheduler's word, even once the scheduler has forgotten the job", () => {
  const processes = [task, rank, stepd(42)];
  const told = judged({ processes, evidence: slurm(job('42', 'u2001', { endedAt: ago(600) })) });
  expect(told.verdicts.slice(0, 2)).toEqual([ENDED, ROGUE]);
  expect(verdictsOf({ processes, jobEnds: told.jobEnds }).slice(0, 2)).toEqual([ENDED, ROGUE]);
});

test('a completing job is managed until KillWait and the grace have passed', () => {
  const after = (seconds: number) =>
    judged({
      processes: [task, rank],
      evidence: slurm(job('42', 'u2001', { endedAt: ago(seconds), windDownMs: 300_000 })),
    });
  expect(after(90)).toMatchObject({
    verdicts: [IN_JOB, 'reserved owner-allocated'],
    validUntil: NOW + 270_000,
  });
  expect(after(360).verdicts).toEqual([ENDED, ROGUE]);
});

test('what a requeued job left behind says so', () => {
  const active = pending('42', 'u2001');
  const once = judged({ processes: [task], lifetime: 'once', evidence: asking(answer([], { active })) });
  expect(once.of(10).explanation).toBe('It was left behind by job 42, which Slurm has requeued');
  const watched = judged({ processes: [task], evidence: asking(answer([dropped], { active })) });
  expect(watched.of(10).explanation).toBe(
    'It was left behind by job 42, which was requeued and ended here at 13:50:00',
  );
});

describe('PBS', () => {
  const pbs = (...jobs: ReturnType<typeof job>[]) =>
    asking(answer(jobs, { kind: 'pbs', containerKind: 'pbs' }));
  const within = (name: string) => [{ pid: 10, cgroup: `/pbs_jobs.service/${name}` }];
  const subjobs = pbs(
    job('12345[0]', 'u2001', { aliases: ['12345.1'] }),
    job('12345[1]', 'u2001', { aliases: ['12345.2'] }),
    job('12345[2]', 'u2001', { aliases: ['12345.3'] }),
  );

  test('a numbered cgroup is tied to its subjob', () => {
    expect(judged({ processes: within('jobs/12345.2/1'), evidence: subjobs }).of(10)).toMatchObject({
      verdict: 'managed',
      job: '12345[1]',
    });
  });

  test.each([
    ['jobs/12345.1/1', subjobs, IN_JOB],
    ['jobs/12345.10/1', subjobs, IN_JOB],
    ['jobs/12345.2/1', pbs(job('12345', 'u2001')), IN_JOB],
    ['jobs/1234.2/1', subjobs, ENDED],
    ['jobid/12345[7].head', subjobs, ENDED],
  ])(
    '%s is not ended while any job of its number runs here, unless it names the subjob',
    (name, evidence, verdict) => {
      expect(verdictsOf({ processes: within(name), evidence, lifetime: 'once' })).toEqual([verdict]);
    },
  );

  test("an unlisted job is not ended while pbs_mom is its shell's parent", () => {
    const mom = { pid: 5, uid: 0, args: '/opt/pbs/sbin/pbs_mom' };
    const under = (ppid: number) =>
      verdictsOf({
        processes: [{ ...within('jobid/7.head')[0]!, ppid }, rank, mom],
        evidence: pbs(),
        lifetime: 'once',
      }).slice(0, 2);
    expect(under(5)).toEqual([DOUBTED, DOUBTED]);
    expect(under(1)).toEqual([ENDED, ROGUE]);
  });
});

describe('HTCondor', () => {
  const condor = { kind: 'htcondor', containerKind: 'htcondor' } as const;

  test("a slot's last job having ended says nothing while a starter is alive in it", () => {
    const processes = [
      { pid: 10, cgroup: '/htcondor/condor_var_lib_condor_execute_slot1_1@n07' },
      { pid: 5, uid: 0, args: 'condor_starter -f -local-name slot_type_1 -a slot1_1 submit1' },
    ];
    const evidence = asking(
      answer([job('s#1.0', 'u2002', { aliases: ['slot1_1'], endedAt: ago(600) })], condor),
    );
    expect(verdictsOf({ processes, evidence })[0]).toBe(DOUBTED);
    expect(verdictsOf({ processes: processes.slice(0, 1), evidence })).toEqual([ENDED]);
  });

  test('what the schedd starts needs a job in the queue, and no slot', () => {
    const processes = [
      { pid: 10, ppid: 5, args: 'condor_dagman -f' },
      { pid: 11, ppid: 6 },
      { pid: 12, ppid: 5, uid: 2002 },
      { pid: 5, uid: 0, args: 'condor_schedd' },
      { pid: 6, ppid: 5, uid: 0, args: 'condor_starter -f -job-cluster 3' },
    ];
    const evidence = asking(answer([], { ...condor, active: pending('s#3.0', 'u2001') }));
    expect(verdictsOf({ processes, evidence }).slice(0, 3)).toEqual([
      'managed scheduler',
      'managed scheduler',
      DOUBTED,
    ]);
  });
});

describe('Hadoop outside a service', () => {
  const evidence = asking(answer([], { kind: 'yarn', containerKind: 'yarn', label: 'YARN' }));
  const nodeManager = (uid: number, pid = 5) => ({
    pid,
    uid,
    args: 'java -Dproc_nodemanager org.apache.hadoop.yarn.server.nodemanager.NodeManager',
  });
  const dataNode = { pid: 6, uid: 1001, args: 'java -Dproc_datanode DataNode' };

  test("as hadoop is the system's", () => {
    expect(
      verdictsOf({ processes: [nodeManager(1001), dataNode], names: { 1001: 'hadoop' }, evidence }),
    ).toEqual(['system service', 'system service']);
  });

  test('as any other account is unknown, unless the real NodeManager runs beside it', () => {
    const scene = { processes: [nodeManager(1001), dataNode, stranger], names: { 1001: 'hduser' }, evidence };
    expect(verdictsOf(scene)).toEqual([DOUBTED, DOUBTED, ROGUE]);
    expect(judged(scene).of(6).explanation).toContain('add it to serviceUsers');
    expect(verdictsOf({ ...scene, processes: [nodeManager(1001), nodeManager(USERS.yarn, 7)] })[0]).toBe(
      ROGUE,
    );
  });

  test('an unlisted container is not ended while the NodeManager is its parent', () => {
    const args = 'bash /data/container_e01_1700000000000_0007_01_000002/default_container_executor.sh';
    const under = (ppid: number) =>
      verdictsOf({
        processes: [{ pid: 10, ppid, uid: USERS.yarn, args }, nodeManager(USERS.yarn)],
        evidence,
        lifetime: 'once',
      })[0];
    expect([under(5), under(1)]).toEqual([DOUBTED, ENDED]);
  });

  test("nor is a finished application's, for the ten minutes that YARN gives its master", () => {
    const cgroup = '/hadoop-yarn/container_e01_1700000000000_0007_01_000001';
    const after = (seconds: number) => {
      const finished = job('application_1700000000000_0007', 'u2001', { endedAt: ago(seconds) });
      const told = asking({ ...evidence.answers[0]!, allocations: [finished] });
      return verdictsOf({
        processes: [{ pid: 10, ppid: 5, cgroup }, nodeManager(USERS.yarn)],
        evidence: told,
      })[0];
    };
    expect([after(30), after(600), after(660)]).toEqual([IN_JOB, DOUBTED, ENDED]);
  });
});
