import { describe, expect, test } from 'vitest';
import { indexActiveJobs } from '../schedulers/active-jobs';
import type { ActiveJob, NodeAllocations } from '../schedulers/evidence';
import { ago, asking, job, judged, NO_SCHEDULER, answer, type Scene, type Sketch } from './testing/scene';

const BUSY = { cpuSeconds: 3000 };
const srun = { pid: 10, args: 'srun -w n02 sleep 900' };

/** By default live on another node, and submitted a second after the scene's processes started. */
const elsewhere = (id: string, given: Partial<ActiveJob> = {}) => ({
  ...job(id, 'u2001'),
  live: true,
  submittedAt: ago(3599),
  ...given,
});
const queue = (jobs: ActiveJob[], given: Partial<NodeAllocations> = {}) =>
  asking(answer([], { active: indexActiveJobs(jobs), ...given }));

function cautioned(processes: Sketch[], evidence = queue([elsewhere('42')]), scene: Partial<Scene> = {}) {
  const { of } = judged({ processes, evidence, ...scene });
  return processes.map(({ pid }) => pid).filter((pid) => of(pid).caution !== undefined);
}

test('an srun whose job runs elsewhere stays rogue, with a caution, and the evidence names the job', () => {
  const others = [elsewhere('40', { submittedAt: ago(9000) }), elsewhere('43', { submittedAt: ago(3550) })];
  expect(judged({ processes: [srun], evidence: queue([...others, elsewhere('42')]) }).of(10)).toMatchObject({
    verdict: 'rogue',
    job: '42',
    explanation: expect.stringMatching(/^u2001 has no job on n07.*; it waits for job 42$/),
    caution: 'Ending it could end a job: it waits for job 42',
  });
});

test.each([
  ['salloc -w n02', 'slurm'],
  ['sbatch --wait job.sh', 'slurm'],
  ['qsub -I', 'pbs'],
  ['condor_ssh_to_job 12.0', 'htcondor'],
  ['java -cp spark org.apache.spark.deploy.SparkSubmit --master yarn app.py', 'yarn'],
] as const)('so does %s', (args, kind) => {
  expect(
    cautioned([{ pid: 10, args, ...BUSY }], queue([elsewhere('42')], { kind, containerKind: kind })),
  ).toEqual([10]);
});

test.each(['sattach 7.0', 'srun --jobid=7 --pty bash', 'srun --jobid 7 bash'])(
  '%s names its job itself',
  (args) => {
    const evidence = queue(['6', '7'].map((id) => elsewhere(id, { submittedAt: ago(9000) })));
    expect(judged({ processes: [{ pid: 10, args, ...BUSY }], evidence }).of(10).caution).toMatch(
      /it waits for job 7$/,
    );
  },
);

test('so does whatever would take the client with it, and nothing else', () => {
  const unit = '/user.slice/user-2001.slice/user@2001.service';
  const processes = [
    { pid: 2, args: 'tmux' },
    { pid: 3, ppid: 2, args: '-bash' },
    { ...srun, ppid: 3, session: 3, cgroup: `${unit}/pane.scope` },
    { pid: 11, ppid: 10, args: 'srun' },
    { pid: 12, ppid: 3, session: 3, args: 'tee log' },
    { pid: 13, args: 'systemd --user', cgroup: `${unit}/init.scope` },
    { pid: 20, ppid: 3, session: 3, age: 5000 },
    { pid: 21, ppid: 2, args: '-bash' },
    { pid: 22 },
  ];
  expect(cautioned(processes)).toEqual([2, 3, 10, 11, 12, 13]);
  expect(judged({ processes, evidence: queue([elsewhere('42')]) }).of(2).caution).toContain(
    'srun (PID 10) depends on it, and waits for job 42',
  );
});

test("an srun under salloc works in salloc's job", () => {
  const processes = [
    { pid: 2, args: 'salloc' },
    { pid: 3, ppid: 2, args: 'bash' },
    { ...srun, ppid: 3, age: 100, ...BUSY },
    { pid: 11, ppid: 3, age: 200 },
  ];
  expect(cautioned(processes)).toEqual([2, 3, 10]);
});

test("srun's helper, forked after a wait in the queue, is tied to the same job", () => {
  const processes = [srun, { ...srun, pid: 11, ppid: 10, age: 600 }];
  expect(judged({ processes, evidence: queue([elsewhere('42')]) }).of(11).caution).toMatch(
    /it waits for job 42$/,
  );
});

test("an exempt client's shell gets it too", () => {
  const processes = [
    { pid: 3, args: 'bash' },
    { ...srun, ppid: 3 },
  ];
  expect(cautioned(processes, undefined, { policy: 'exempt: {commands: srun}' })).toEqual([3]);
});

test('a client that is newer than the answer is not reaped with its shell', () => {
  const processes = [
    { pid: 3, args: 'bash' },
    { ...srun, ppid: 3, age: 1 },
  ];
  expect(cautioned(processes, queue([]))).toEqual([3, 10]);
});

describe('the name alone', () => {
  test('earns nothing if its owner has no job', () => {
    expect(cautioned([srun], queue([]))).toEqual([]);
    expect(cautioned([srun], queue([elsewhere('42', { user: 'u2002', uid: 2002 })]))).toEqual([]);
  });

  test.each([
    ['a job that it did not submit', srun.args, queue([elsewhere('42', { submittedAt: ago(60) })])],
    ['a job that never starts', srun.args, queue([elsewhere('42', { live: false })])],
    ['no scheduler to ask', srun.args, NO_SCHEDULER],
    ["another scheduler's client", 'bsub -Is bash', queue([])],
    ['another cluster', 'srun -M beta bash', queue([])],
  ])('with %s, covers only what does next to nothing', (_, args, evidence) => {
    const client = { pid: 10, args };
    expect(cautioned([client], evidence)).toEqual([10]);
    expect(cautioned([{ ...client, ...BUSY }], evidence)).toEqual([]);
    expect(cautioned([{ ...client, rssBytes: 2 ** 32 }], evidence)).toEqual([]);
    expect(
      cautioned(
        [
          { pid: 3, ...BUSY },
          { ...client, ppid: 3 },
          { pid: 11, ppid: 10, ...BUSY },
        ],
        evidence,
      ),
    ).toEqual([10]);
  });
});

test('a great many clients, side by side or in a chain, each get theirs', () => {
  const processes = Array.from({ length: 2000 }, (_, index) => ({
    ...srun,
    pid: 10 + index,
    ppid: index % 2 ? 1 : 8 + index,
    session: 1,
  }));
  expect(cautioned(processes)).toHaveLength(2000);
});
