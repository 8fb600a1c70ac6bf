import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readSections } from '../sections';
import { readAnswer } from './answer';

// What the lab's Slurm cannot show. The rest is tested against a real one.
const MARKER = 'rw0123456789abcdef';

function row({ id = '42', state = 'RUNNING', name = 'work', nodes = 'n01', more = [] as string[] } = {}) {
  const fields = [
    id,
    id,
    'u2001',
    '2001',
    'batch',
    state,
    nodes,
    '1000',
    '2000',
    '1-02:03:04',
    'cpu=2,mem=1.50G',
  ];
  return `${[...fields, '(null)', 'None', name, ...more].map((field) => `${field}|${MARKER}|`).join('')}\n`;
}

function read(changes: Record<string, string>) {
  const sections = {
    config: 'PrivateData = none\nSlurmUser = slurm(64030)',
    uid: '1500',
    now: '1500',
    sdiag: '',
    busy: '',
    sluid: '',
    jobs: row(),
    nodes:
      'NodeName=n01 CPUAlloc=2 Gres=gpu:a100:2(S:0,1),gpu:v100:1 GresUsed=gpu:a100:2(IDX:0-1),gpu:v100:0(IDX:N/A)',
    reservations: 'No reservations in the system',
    ...changes,
    end: '',
  };
  const output = Object.entries(sections).map(([name, text]) => `\n${MARKER} ${name}\n${text}`);
  return readAnswer(readSections(output.join(''), MARKER));
}

it('knows a job by its SLUID', () => {
  const { jobs } = read({ sluid: 'Sluid', jobs: row({ more: ['s7Q2M4X9ZK1B00'] }) });
  expect(jobs).toMatchObject([
    {
      id: '42',
      aliases: ['s7Q2M4X9ZK1B00'],
      timeLimitSeconds: 93_784,
      allocated: { memoryBytes: 1.5 * 2 ** 30 },
    },
  ]);
});

it.each([
  ['CONFIGURING', 'live', null],
  ['SIGNALING', 'live', null],
  ['A_LATER_STATE', 'live', null],
  ['REQUEUED', 'ended', null],
  ['STOPPED', 'live', null],
  ['EXPEDITING', 'pending', null],
  ['REQUEUE_HOLD', 'pending', null],
  ['SPECIAL_EXIT', 'pending', null],
  ['NODE_FAIL', 'ended', 2_000_000],
])('takes %s as %s', (state, phase, endedAt) => {
  expect(read({ jobs: row({ state }) }).jobs).toMatchObject([{ phase, endedAt }]);
});

it('counts GPUs of several types', () => {
  expect(read({}).nodes).toMatchObject([{ total: { gpus: 3 }, allocated: { gpus: 2 } }]);
});

it("prefers the controller's clock to the node's", () => {
  expect(read({ sdiag: 'sdiag output at Fri Dec 25 17:07:20 2026 (1700)\n' }).now).toBe(1_700_000);
});

it.each([
  [{ uid: '64030' }, false],
  [{ adminlevel: 'Operator\n' }, false],
  [{ adminlevel: 'None\n' }, true],
])('under PrivateData with %j, partial is %s', (login, partial) => {
  const config = 'PrivateData = jobs,usage\nSlurmUser = slurm(64030)';
  expect(read({ config, ...login }).partial !== null).toBe(partial);
});

it('does not take a job that started while it asked for a hidden one', () => {
  expect(read({ jobs: '' }).partial).toBeNull();
  expect(read({ jobs: '', busy: 'n01\n' }).partial).toMatch('n01 has allocated CPUs');
});

it('gives only a completing job the time of KillWait', () => {
  const config = 'KillWait = 300 sec\nPrivateData = none';
  const { jobs } = read({
    config,
    jobs: row({ state: 'COMPLETING' }) + row({ id: '43', state: 'CANCELLED' }),
  });
  expect(jobs.map(({ windDownMs }) => windDownMs)).toEqual([300_000, undefined]);
});

// Each job has two CPUs.
it.each([
  ['add up', 'n01', [2, 0], [2, 0], 1, []],
  ['show a second job', 'n01', [3, 0], [3, 0], 1, ['n01']],
  ['grew while it asked', 'n01', [2, 0], [3, 0], 1, []],
  ['shrank while it asked', 'n01', [3, 0], [2, 0], 1, []],
  ['count threads that the job does not use', 'n01', [4, 0], [4, 0], 2, []],
  ['add up over the nodes of a job', 'n[01-02]', [1, 1], [1, 1], 1, []],
  ['show a second job on one of them', 'n[01-02]', [2, 1], [2, 1], 1, ['n01', 'n02']],
])('with allocated CPUs that %s', (_, nodes, before, after, threads, doubted) => {
  const answer = read({
    jobs: row({ nodes }),
    busy: before.map((cpus, index) => `n0${index + 1} ${cpus}`).join('\n'),
    nodes: after
      .map((cpus, index) => `NodeName=n0${index + 1} CPUAlloc=${cpus} ThreadsPerCore=${threads}`)
      .join('\n'),
  });
  expect(answer.nodes.filter(({ unlistedWork }) => unlistedWork).map(({ name }) => name)).toEqual(doubted);
  expect(answer.partial).toBeNull();
});

it('refuses the output of a squeue that ignored the format', () => {
  expect(() => read({ jobs: '42 batch work u2001 R 0:03 1 n01\n' })).toThrow('fields asked for');
});

it("lets no job's name forge a job, or another job's GPUs", () => {
  const part = fc.oneof(
    fc.string(),
    fc.constantFrom(
      '\n',
      '|',
      '\nJobId=43 ',
      '\nJobId=44 ',
      ' Nodes=n01 CPU_IDs=0 Mem=1 GRES=gpu:1(IDX:7) ',
      ' Nodes=n[ CPU_IDs=0 Mem=1 GRES= ',
    ),
  );
  const detail = (id: number, name: string, index: number) =>
    `JobId=${id} JobName=${name} UserId=u   Nodes=n01 CPU_IDs=0 Mem=1 GRES=gpu:1(IDX:${index}) Command=a\n`;
  fc.assert(
    fc.property(fc.array(part), (parts) => {
      const name = parts.join('');
      const { jobs } = read({
        jobs: row({ name }) + row({ id: '43' }),
        gpus: detail(42, name, 0) + detail(43, 'b', 1),
      });
      expect(jobs).toMatchObject([{ id: '42', name }, { id: '43' }]);
      for (const [index, job] of jobs.entries()) {
        expect(job.shares?.get('n01')?.gpuIndexes ?? [index]).toEqual([index]);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
