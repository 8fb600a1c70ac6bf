import fc from 'fast-check';
import { expect, it } from 'vitest';
import { countCpus } from './cpu-list';
import { parseFacts } from './facts';
import { parseMount } from './mountinfo';
import { parseGpuLines } from './nvidia-smi';
import { parseCgroupFile } from './proc-cgroup';
import { parseStat, parseStatCounters } from './proc-stat';
import { parseDetails } from './proc-status';
import { parsePsRow } from './ps';

it('knows a kernel thread by its flag, not its name', () => {
  expect(parseStat('p 2 S 0 0 0 0 0 0 0 0 2129984 0 1 3 kthreadd')?.kernelThread).toBe(true);
  expect(parseStat('p 9 R 1 20 5 4096 3 1 9 34816 4194304 -5 2 77 kworker/0:1')).toEqual({
    pid: 9,
    state: 'R',
    majorFaults: 1,
    cpuTicks: 25,
    virtualBytes: 4096,
    rssPages: 3,
    ppid: 1,
    session: 9,
    tty: 34816,
    kernelThread: false,
    nice: -5,
    threads: 2,
    startTicks: 77,
    name: 'kworker/0:1',
  });
});

it('tells an unread owner and cgroup from the root cgroup', () => {
  expect(parseDetails('d 5 - - - -')).toMatchObject({ uid: null, swapBytes: null, cgroupText: null });
  expect(parseDetails('d 5 0 4 0 ')).toMatchObject({ uid: 0, swapBytes: 4096, cgroupText: '' });
});

it('takes all after the second colon as the cgroup path', () => {
  const paths = parseCgroupFile('4:cpu,cpuacct:/a\n0::/system.slice/pod-a.slice:cri-containerd:9f3c');
  expect(Object.fromEntries(paths)).toEqual({
    cpu: '/a',
    cpuacct: '/a',
    '': '/system.slice/pod-a.slice:cri-containerd:9f3c',
  });
});

it('reads a mount with optional fields and a space in its path', () => {
  expect(
    parseMount(String.raw`35 25 0:30 /lxc /my\040cgroup rw shared:1 master:2 - cgroup cgroup rw,cpu,cpuacct`),
  ).toEqual({
    root: '/lxc',
    point: '/my cgroup',
    type: 'cgroup',
    options: ['rw', 'cpu', 'cpuacct'],
  });
});

it.each([
  ['0-3,8', 5],
  ['7', 1],
  ['', null],
  ['-', null],
  [undefined, null],
])('counts the CPUs of %j', (list, count) => {
  expect(countCpus(list)).toBe(count);
});

it.each([
  [
    '  501     1   501 Ss    0   1024  4096 125:03.50 Tue Dec  1 09:05:00 2026     /Applications/A B.app/x -y',
    7503.5,
  ],
  [
    '  501     1   501 S     -   1024  4096 1-02:00:03 Tue Dec  1 09:05:00 2026 /Applications/A B.app/x -y',
    93_603,
  ],
])('reads the ps row %j', (line, cpuSeconds) => {
  expect(parsePsRow(line)).toEqual({
    pid: 501,
    ppid: 1,
    uid: 501,
    state: 'S',
    nice: 0,
    rssBytes: 2 ** 20,
    virtualBytes: 2 ** 22,
    cpuSeconds,
    startEpochSeconds: Date.UTC(2026, 11, 1, 9, 5) / 1000,
    args: '/Applications/A B.app/x -y',
  });
});

it('reads GPU holders, with unmeasured memory as null and errors as nothing', () => {
  const lines = [
    'gpu 0, GPU-a',
    'gpu 1, GPU-b',
    'app 7, GPU-a, 2',
    'app 7, GPU-b, [N/A]',
    'app Unable to determine the device handle',
  ];
  expect([...parseGpuLines(lines)]).toEqual([
    [
      7,
      [
        { index: 0, uuid: 'GPU-a', memoryBytes: 2 ** 21 },
        { index: 1, uuid: 'GPU-b', memoryBytes: null },
      ],
    ],
  ]);
});

it('takes ticks and page size from the node, and refuses a boot id that could bend an identity', () => {
  const facts = ['page 65536', 'ticks 1024', 'uid 5', 'pid 9', 'subuid u2001:100000:65536', 'subuid # note'];
  expect(parseFacts([...facts, 'boot b-1'])).toMatchObject({
    pageBytes: 65536,
    ticksPerSecond: 1024,
    subordinateUids: [{ owner: 'u2001', first: 100000, count: 65536 }],
  });
  expect(() => parseFacts([...facts, 'boot a:b'])).toThrow('boot id');
});

it('never throws on a mangled line, and never gives NaN', () => {
  const samples = [
    'p 9 R 1 20 5 4096 3 1 9 0 4194304 0 2 77 a',
    'u 9 R 1 20 5 4096 3',
    'd 9 5 0 5,6 0::/a',
    '9 1 5 S 0 1 1 0:01.00 Tue Dec  1 09:05:00 2026 a',
    '35 25 0:30 / /c rw - cgroup2 none rw',
    'app 7, GPU-a, 2',
    '0-3,8',
  ];
  const mangled = fc
    .tuple(
      fc.constantFrom(...samples),
      fc.nat(50),
      fc.nat(3),
      fc.string({ unit: fc.constantFrom(...'0 9-.:,\\\nx'.split('')), maxLength: 4 }),
    )
    .map(([line, at, cut, text]) => line.slice(0, at) + text + line.slice(at + cut));
  const parsers = [
    parseStat,
    parseStatCounters,
    parseDetails,
    parsePsRow,
    parseMount,
    parseCgroupFile,
    countCpus,
  ];
  fc.assert(
    fc.property(mangled, (line) => {
      const results = [
        ...parsers.map((parse) => parse(line)),
        ...(parseGpuLines(['gpu 0, GPU-a', line]).get(7) ?? []),
      ];
      expect(results.flatMap((result) => [result, ...Object.values(result ?? {})])).not.toContain(NaN);
    }),
    { seed: 21, numRuns: 2000 },
  );
});
