import { expect, test } from 'vitest';
import { answered } from '../config/policy/testing/directory';
import { judged, type Sketch } from './testing/scene';

const ARCHIVING: Sketch[] = [
  { pid: 10, args: 'bash nightly.sh' },
  { pid: 11, ppid: 10, args: 'tar czf home.tgz /home' },
  { pid: 12, ppid: 11, args: '/bin/sh -c gzip' },
  { pid: 13, ppid: 12, args: 'gzip', age: 1 },
  { pid: 14, ppid: 10, args: 'python train.py' },
];

function outcomes(entry: string, processes = ARCHIVING) {
  const { of } = judged(answered({ policy: `exempt: {commands: [${entry}]}`, processes }));
  return processes.map(({ pid }) =>
    [of(pid).verdict, ...(of(pid).caution ? [of(pid).caution] : [])].join(': '),
  );
}

test("an exempt command's children and parent carry a caution, and its parent's other work does not", () => {
  expect(outcomes('/usr/bin/tar')).toEqual([
    'rogue: It started the exempt tar (PID 11), which its end may break',
    'exempt',
    'rogue: It was started by the exempt tar (PID 11), which may need it',
    'unknown: It was started by the exempt tar (PID 11), which may need it',
    'rogue',
  ]);
});

test('an entry can say that children are exempt', () => {
  expect(outcomes('{command: /^tar /, children: yes}').slice(1)).toEqual([
    'exempt',
    'exempt',
    'exempt',
    'rogue',
  ]);
});

test('or that it spares the process alone', () => {
  expect(outcomes('{command: /usr/bin/tar, children: false}')).toEqual([
    'rogue',
    'exempt',
    'rogue',
    'unknown',
    'rogue',
  ]);
});

test('of two entries for one command, the wider counts', () => {
  expect(outcomes('{command: tar, children: false}, {command: /czf/, children: true}')[2]).toBe('exempt');
});

test('the relatives of a command that a mistyped entry was meant for carry it too', () => {
  expect(outcomes('/usr/bin/Tar').slice(1, 3)).toEqual([
    'unknown',
    expect.stringMatching(/^rogue: It was started by/),
  ]);
});

test('so does the rest of its pipeline', () => {
  const pipeline = [
    { pid: 10, uid: 0, args: '-bash' },
    { pid: 11, ppid: 10, session: 10, args: 'tar c /home' },
    { pid: 12, ppid: 10, session: 10, args: 'xz' },
    { pid: 13, ppid: 10, session: 10, args: 'xz', age: 600 },
    { pid: 14, ppid: 10, session: 10 },
  ];
  expect(outcomes('tar', pipeline).slice(2)).toEqual([
    'rogue: It may share a pipeline with the exempt tar (PID 11)',
    'rogue',
    'rogue',
  ]);
});

test.each(['bash', 'bash -l', 'tmux new'])(
  'an exempt %j shields nothing that its user starts in it',
  (args) => {
    expect(
      outcomes('bash, tmux', [
        { pid: 10, args },
        { pid: 11, ppid: 10 },
      ])[1],
    ).toMatch(/^rogue[^:]*$/);
  },
);

test('a parent whose command line is not read yet may be the exempt one', () => {
  expect(
    outcomes('tar', [
      { pid: 10, args: null },
      { pid: 11, ppid: 10 },
    ])[1],
  ).toMatch(/^rogue: Its parent's command line/);
});
