import { expect, test } from 'vitest';
import { judge } from '../../rules/judge';
import { ago, answer, asking, inputOf, job, type Scene, slurm, slurmCgroup } from '../../rules/testing/scene';
import { judgeLeftovers } from './judge-leftovers';
import { parseScan } from './scan';
import { workOn } from './work-on-nodes';

const WHOLE = [
  'folder shm /dev/shm',
  'folder tmp /tmp',
  'listed shm',
  'walked shm',
  'listed tmp',
  'walked tmp',
];
const FILES = [
  'listed segment',
  'item shm 2001 900 5 1 0 data',
  'item tmp 0 70 5 1 0 roots',
  'owner 2001 u2001',
];

function judged(scene: Partial<Scene> = {}, lines = FILES) {
  const input = inputOf({ processes: [], ...scene });
  const scan = parseScan([...WHOLE, ...lines].join('\n'));
  const paths = scan.items.map(({ name }) => name);
  const work = workOn({ snapshot: input.snapshot, judgements: judge(input).judgements }, paths);
  const { findings, gaps } = judgeLeftovers(input, { ...scan, readAt: 0, receivedAt: ago(10) }, work);
  return { rows: findings.map((found) => found.row()), gaps };
}

const othersJob = (args: string): Partial<Scene> => ({
  evidence: slurm(job('42', 'u2002')),
  processes: [{ pid: 9, uid: 2002, args, cgroup: slurmCgroup(42) }],
});

test('the files of a user with no job are listed with a command, and those of the system are not', () => {
  expect(judged(othersJob('cat /dev/shm/data2'))).toMatchObject({
    rows: [
      { user: 'u2001', bytes: 900, segmentBytes: 0, command: expect.stringMatching(/ \/dev\/shm\/data$/) },
    ],
    gaps: [],
  });
});

test.each<[string, Partial<Scene>]>([
  ['a job', { evidence: slurm(job('42', 'u2001')) }],
  ['a job that has just ended', { evidence: slurm(job('42', 'u2001', { endedAt: ago(3) })) }],
  ['a reservation', { policy: 'reservations: [{ user: u2001 }]' }],
  ['an exemption', { policy: 'exempt: { users: [u2001] }' }],
  ['an exempt group', { policy: 'exempt: { groups: [staff] }' }],
  ['a service', { processes: [{ pid: 9, cgroup: '/system.slice/db.service' }] }],
])('a user with %s has no leftovers', (_, scene) => {
  expect(judged(scene, [...FILES, 'groups 2001 2001 50 u2001 staff'])).toEqual({ rows: [], gaps: [] });
});

test.each<[string, Partial<Scene>]>([
  ['fails', { evidence: asking(answer([], { doubt: 'Slurm does not answer' })) }],
  ['was last asked before the reading', { evidence: asking(answer([], { requestedAt: ago(11) })) }],
  ['is not found', { evidence: { mode: 'undecided', answers: [] } }],
])('nobody is without a job where the scheduler %s', (_, scene) => {
  expect(judged(scene)).toEqual({ rows: [], gaps: [expect.stringContaining('who has a job is not known')] });
});

test.each<[string, Partial<Scene>]>([
  ['u2001 still has processes on n07', { processes: [{ pid: 9 }] }],
  ['Running work uses all of it', othersJob('python --data=/dev/shm/data/train')],
  ['Some processes are hidden from this login, and may use it', { facts: { partlyVisible: 'hidepid' } }],
])('there is no command where: %s', (withheld, scene) => {
  expect(judged(scene).rows).toMatchObject([{ command: null, withheld }]);
});

test('an attached segment stays out of the command', () => {
  const [row] = judged({}, [...FILES, 'item segment 2001 10 5 1 1 7', 'item segment 2001 20 5 1 0 8']).rows;
  expect(row).toMatchObject({ segmentBytes: 30, command: expect.stringContaining(' in 8.0.2001) ') });
});

test('what could not be read or looked up is not known', () => {
  expect(judged({}, ['item shm 2001 900 5 1 0 data', 'item shm 7777 1 5 1 0 other'])).toMatchObject({
    rows: [{ segmentBytes: null, unmeasured: ['segment'] }],
    gaps: ['System V shared memory could not be listed whole', 'it is not known who uid 7777 is'],
  });
  expect(judged({ policy: 'exempt: { groups: [staff] }' })).toEqual({
    rows: [],
    gaps: ['it is not known who uid 2001 is'],
  });
});

test.each(['shm 2001 1 5 1 0 ..', String.raw`shm 2001 1 5 1 0 a\057b`, 'segment 2001 1 5 1 0 reboot'])(
  'the item "%s" is no entry of a folder, and is dropped',
  (item) => expect(judged({}, [`item ${item}`]).rows).toEqual([]),
);
