import { expect, it } from 'vitest';
import type { Allocation, NodeAllocations } from '../schedulers/evidence';
import { ago, asking, job, judged, type Scene, type Sketch, answer } from './testing/scene';

const serial = (id: string, age: number, given: Partial<Allocation> = {}) =>
  job(id, 'u2001', { startedAt: ago(age + 1), oneLauncher: true, ...given });

function grid(allocations: Allocation[], given: Partial<NodeAllocations> = {}) {
  const jobGids = [{ first: 20_000, last: 20_100 }];
  const own = { kind: 'gridengine', containerKind: 'gridengine', label: 'Grid Engine', jobGids } as const;
  return asking(answer(allocations, { ...own, ...given }));
}

/** A shepherd as Debian starts it, with no title, and under it the job's script at `pid + 1`. */
function running(pid: number, number: string, mark: number, age: number): Sketch[] {
  return [
    { pid, uid: 0, args: '/usr/lib/gridengine/sge_shepherd -bg', age },
    { pid: pid + 1, ppid: pid, args: `-sh /spool/n07/job_scripts/${number}`, gids: [100, mark], age },
  ];
}

const detached = (mark: number, age: number): Sketch => ({ pid: 90, gids: [100, mark], age });

function said(scene: Scene, pid = 90) {
  const { verdict, reason, job: id } = judged(scene).of(pid);
  return `${verdict} ${reason} ${id}`;
}

it('ties a process to its job by its shepherd, or by its mark once it has left its parent', () => {
  const processes = [
    ...running(10, '5', 20_001, 900),
    ...running(20, '6', 20_002, 900),
    detached(20_002, 800),
  ];
  const scene = { processes, evidence: grid([serial('5', 900), serial('6', 900)]) };
  expect([said(scene, 11), said(scene)]).toEqual(['managed scheduler 5', 'managed scheduler 6']);
});

it("reads the job from a shepherd's title, through the sshd of a qlogin", () => {
  const processes = [
    { pid: 10, uid: 0, name: 'sge_shepherd', args: 'sge_shepherd-6 -bg' },
    { pid: 11, ppid: 10, uid: 0, args: 'sshd: u2001 [priv]' },
    { pid: 90, ppid: 11, args: '-bash' },
  ];
  expect(said({ processes, evidence: grid([serial('5', 3600), serial('6', 3600)]) })).toBe(
    'managed scheduler 6',
  );
});

it("pairs an array's tasks with their shepherds in order, and names only the array where they do not pair", () => {
  const tasks = ['7.1', '7.2', '7.3'].map((id) => serial(id, 900, { aliases: ['7'] }));
  const processes = [...running(20, '7', 20_002, 900), ...running(10, '7', 20_001, 900)];
  expect(said({ processes, evidence: grid(tasks.slice(0, 2)) }, 21)).toBe('managed scheduler 7.2');
  expect(said({ processes, evidence: grid(tasks) }, 21)).toBe('managed scheduler 7');
});

it("takes no user's process for a shepherd", () => {
  const processes = running(89, '5', 100, 900).map((process) => ({ ...process, uid: 2001 }));
  expect(said({ processes, evidence: grid([]) })).toBe('rogue rogue-parent null');
});

it("doubts the owner's processes while an unlisted job's shepherd lives, whoever else has a job", () => {
  const processes = [...running(10, '5', 20_001, 900), detached(20_001, 800), { pid: 91 }];
  const { verdicts } = judged({ processes, evidence: grid([job('6', 'u2002')]) });
  expect(verdicts.slice(1)).toEqual(Array(3).fill('unknown scheduler-unavailable'));
});

const ended = serial('5', 1000, { endedAt: ago(500) });
const older = running(10, '4', 20_002, 5000);
const LEFT = 'rogue job-ended 5';

it.each<[string, string, Allocation[], Sketch[], Partial<Scene>?]>([
  ['after its job', LEFT, [ended], []],
  ['after a job that was never seen', 'rogue job-ended null', [], []],
  ['beside an older job with another mark', LEFT, [ended, serial('4', 5000)], older],
  [
    'beside a later parallel job',
    LEFT,
    [ended, job('6', 'u2001', { startedAt: ago(100) })],
    running(10, '6', 20_002, 99),
  ],
  [
    "whose mark has passed to another user's job",
    LEFT,
    [ended, job('6', 'u2002')],
    running(10, '6', 20_001, 99).map((each) => ({ uid: 2002, ...each })),
  ],
  ['within the grace', 'reserved owner-allocated 5', [{ ...ended, endedAt: ago(5) }], []],
  ['beside an older parallel job', 'reserved owner-allocated 4', [ended, job('4', 'u2001')], older],
  [
    'beside a parallel job that a fast clock makes younger',
    'unknown unseen-history null',
    [],
    running(10, '4', 20_002, 901),
    {
      lifetime: 'once',
      evidence: grid([job('4', 'u2001', { startedAt: ago(700) })], { watchedSince: ago(1) }),
    },
  ],
  [
    'beside an older job whose mark is not in sight',
    'reserved owner-allocated 3',
    [serial('3', 5000), serial('4', 5000)],
    older,
  ],
  [
    'beside a job that shows it to be a real group',
    'reserved owner-allocated 4',
    [serial('4', 5000)],
    older.map((each) => ({ ...each, gids: [100, 20_001, 20_002] })),
  ],
  [
    'under an advance reservation',
    'reserved owner-allocated null',
    [ended, job('1', 'u2001', { kind: 'reservation' })],
    [],
  ],
  [
    "under the policy's reservation",
    'reserved owner-allocated null',
    [ended],
    [],
    { policy: 'reservations: [{ user: u2001 }]' },
  ],
  [
    'just after the console started',
    'unknown unseen-history null',
    [],
    [],
    { evidence: grid([], { watchedSince: ago(5) }) },
  ],
  [
    'with no answer',
    'unknown scheduler-unavailable null',
    [],
    [],
    { evidence: grid([ended], { doubt: 'down' }) },
  ],
  [
    'where the range is not known',
    'rogue no-allocation 5',
    [],
    [],
    { evidence: grid([ended], { jobGids: [] }) },
  ],
])('a marked process %s is %s', (_case, expected, allocations, others, changes) => {
  expect(
    said({ processes: [...others, detached(20_001, 900)], evidence: grid(allocations), ...changes }),
  ).toBe(expected);
});

it("dates a leftover's children from the leftover", () => {
  const processes = [detached(20_001, 900), { ...detached(20_001, 100), pid: 91, ppid: 90 }];
  expect(said({ processes, evidence: grid([ended]) }, 91)).toBe(LEFT);
});
