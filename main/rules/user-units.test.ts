import { expect, test } from 'vitest';
import { judged, type Sketch } from './testing/scene';

const inUnit = (unit: string, uid = 2001) => ({
  uid,
  cgroup: `/user.slice/user-${uid}.slice/user@${uid}.service/${unit}`,
});
const manager = { pid: 10, args: '/lib/systemd/systemd --user', ...inUnit('init.scope') };
const miner = { pid: 11, ppid: 10, args: 'xmrig', ...inUnit('app.slice/miner.service') };
const backup = { pid: 12, ppid: 10, args: '/usr/bin/restic', ...inUnit('app.slice/backup.service') };

function cautions(processes: Sketch[]) {
  const { of } = judged({ processes, policy: 'exempt: { commands: [/usr/bin/restic] }' });
  return Object.fromEntries(
    processes.flatMap(({ pid }) => (of(pid).caution ? [[pid, of(pid).caution]] : [])),
  );
}

test("a user's systemd has a caution while one of its units is to be spared, and the other units have none", () => {
  expect(cautions([manager, miner, backup])).toEqual({
    10: "Its end stops all of its user's units, and so restic (PID 12), which is to be spared",
  });
});

test("so has a service's main process, though what is to be spared has left its tree", () => {
  const found = cautions([manager, miner, { ...backup, ...inUnit('app.slice/miner.service/below') }]);
  expect(found[11]).toBe('Its end may stop miner.service, and so restic (PID 12), which is to be spared');
});

test.each<[string, Sketch]>([
  ['a young unit', { ...backup, args: 'sleep 5', age: 1 }],
  ['a zombie', { ...backup, state: 'Z' }],
  ["another user's unit", { ...backup, ppid: 1, ...inUnit('app.slice/backup.service', 2002) }],
  ['a login', { ...backup, ppid: 1, cgroup: '/user.slice/user-2001.slice/session-4.scope' }],
])('%s brings none', (_, other) => {
  expect(cautions([manager, miner, other])).toEqual({});
});

test("a child whose command line is not yet read holds back the user's systemd, but not its own service", () => {
  expect(Object.keys(cautions([manager, miner, { ...miner, pid: 13, ppid: 11, args: null }]))).toEqual([
    '10',
  ]);
});
