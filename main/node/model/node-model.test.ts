import { expect, it } from 'vitest';
import type { FileWatch } from '../collect/link';
import { parseFacts } from '../parse/facts';
import { NodeModel } from './node-model';

const V1_MOUNTS = ['cpu,cpuacct', 'memory'].map(
  (name) => `mount 1 1 0:1 / /cg/${name} rw - cgroup cgroup rw,${name}`,
);

function node(mounts = V1_MOUNTS) {
  const watches = new Map<number, FileWatch>();
  const facts = parseFacts(['boot b', 'page 65536', 'ticks 250', 'uid 1500', 'pid 30', ...mounts]);
  const model = new NodeModel(
    facts,
    { watch: (handle, file) => watches.set(handle, file), unwatch: (handle) => watches.delete(handle) },
    0.7,
  );
  const frame = (uptime: number, lines: string[], full = false) =>
    model.apply(
      { number: model.frame + 1, full, uptime, lines },
      { requestedAt: uptime, receivedAt: uptime, sampledAt: uptime },
    );
  const file = (path: string, values: string) =>
    `f ${[...watches].find(([, watch]) => watch.path === path)![0]} ${values}`;
  return { model, frame, file, paths: () => [...watches.values()].map(({ path }) => path) };
}

const born = (pid: number, { ppid = 1, ticks = 0, start = 100, uid = 2001, cgroup = '' } = {}) => [
  `p ${pid} S 0 ${ticks} 0 4096 2 ${ppid} 1 0 0 0 1 ${start} name`,
  `d ${pid} ${uid} 0 ${uid} ${cgroup}`,
];

it("rates CPU by the node's ticks and clock, with no rate from one sample or a falling counter", () => {
  const { model, frame } = node();
  const percent = () => model.processes.get(7)?.cpuPercent;
  frame(10, born(7, { ticks: 1000 }));
  expect(model.processes.get(7)).toMatchObject({ cpuPercent: null, cpuSeconds: 4, rssBytes: 131072 });
  frame(12, ['u 7 R 0 1400 350 4096 2']);
  expect(percent()).toBe(150);
  frame(12.1, []);
  expect(percent()).toBe(150);
  frame(14, []);
  expect(percent()).toBe(0);
  frame(16, ['u 7 R 0 1525 350 4096 2']);
  expect(percent()).toBe(25);
  frame(18, ['u 7 R 0 5 0 4096 2']);
  expect(percent()).toBeNull();
});

it("shares a cgroup's memory out by RSS, and counts in full what was taken since it was read", () => {
  const { model, frame, file } = node();
  const cgroup = '4:memory:/user.slice/user-2001.slice';
  const stat = (pages: number) =>
    file('/cg/memory/user.slice/user-2001.slice/memory.stat', `${pages * 65536}\t0`);
  const pages = () => [7, 8].map((pid) => model.memoryOf(model.processes.get(pid)!) / 65536);
  frame(10, [...born(7, { cgroup }), ...born(8, { cgroup })]);
  expect(pages()).toEqual([2, 2]);
  frame(12, [stat(2)]);
  expect(pages()).toEqual([1, 1]);
  frame(14, ['u 7 S 0 0 0 4096 6']);
  expect(pages()).toEqual([4.5, 1.5]);
  // Files in /dev/shm are charged to the cgroup too, but no process is to blame for them.
  frame(16, [stat(100)]);
  expect(pages()).toEqual([6, 2]);
});

it('takes a reused PID for a new process', () => {
  const { model, frame } = node();
  frame(10, born(7));
  model.table.setArguments(model.processes.get(7)!, ['old']);
  frame(12, [born(7, { start: 900, ticks: 500 })[0]!]);
  expect(model.processes.get(7)).toMatchObject({
    startTicks: 900,
    args: null,
    uid: null,
    cpuPercent: null,
    firstSeenAt: 12,
  });
});

it('drops what a full frame leaves out, and keeps the past of the rest', () => {
  const { model, frame } = node();
  frame(10, [...born(7), ...born(8)]);
  frame(12, born(8), true);
  expect([...model.processes.values()]).toMatchObject([{ pid: 8, firstSeenAt: 10 }]);
});

it("prefers a job's v1 cgroups to its scheduler's service, and falls back on user plus system ticks", () => {
  const { model, frame, file, paths } = node();
  const job = '/slurm_n07/uid_2001/job_42';
  frame(
    10,
    born(7, { cgroup: String.raw`1:name=systemd:/system.slice/slurmd.service\n2:cpu,cpuacct:${job}/step_0` }),
  );
  frame(12, [
    file(`/cg/cpu,cpuacct${job}/cpuacct.usage`, '-'),
    file(`/cg/cpu,cpuacct${job}/cpuacct.stat`, '500\t250'),
  ]);
  expect([...model.containers.values()]).toMatchObject([
    {
      kind: 'slurm',
      job: '42',
      cpuSeconds: 3,
      cpuPercent: null,
      memoryBytes: 131072,
      sources: { cpu: 'cgroup-v1', memory: 'proc' },
    },
  ]);
  frame(14, ['x 7']);
  expect(paths().filter((path) => path.includes('job_42'))).toEqual([]);
});

it('reads a cgroup below the root of its mount, and none outside it', () => {
  const { frame, paths } = node(['mount 1 1 0:1 /outer /cg rw - cgroup2 none rw']);
  frame(10, [
    ...born(7, { cgroup: '0::/outer/system.slice/a.service' }),
    ...born(8, { cgroup: '0::/outer/../system.slice/b.service' }),
  ]);
  expect(paths()).toContain('/cg/system.slice/a.service/cpu.stat');
  expect(paths().join()).not.toContain('b.service');
});

it("keeps an orphan in the YARN container that its parent's command line named", () => {
  const { model, frame } = node();
  frame(10, [...born(9, { ppid: 8 }), ...born(8, { ppid: 7 }), ...born(7)]);
  model.table.setArguments(model.processes.get(7)!, [
    'bash',
    '/d/container_1700000000000_0001_01_000002/launch_container.sh',
  ]);
  frame(12, []);
  frame(14, ['x 7', 'x 8', ...born(9)]);
  expect(model.processes.get(9)?.container).toMatchObject({
    kind: 'yarn',
    job: 'application_1700000000000_0001',
  });
});

it("counts its connection's processes as its own, but no other login and no other user", () => {
  const { model, frame } = node();
  const admin = (pid: number, ppid: number) => born(pid, { ppid, uid: 1500 });
  frame(10, [
    ...born(1, { ppid: 0, uid: 0 }),
    ...admin(41, 40),
    ...admin(40, 20),
    ...admin(30, 20),
    ...admin(20, 1),
    ...admin(50, 1),
    ...born(60, { ppid: 20 }),
  ]);
  expect([...model.ownPids].sort((a, b) => a - b)).toEqual([1, 20, 30, 40, 41]);
});

it("forgets the former program's arguments if the new one's cannot be read", () => {
  const { model, frame } = node();
  frame(10, [...born(7), ...born(8)]);
  for (const process of model.processes.values()) model.table.setArguments(process, ['sh', 'backup.sh']);
  frame(
    12,
    [7, 8].map((pid) => born(pid)[0]!.replace('name', 'rsync')),
  );
  model.table.setArguments(model.processes.get(8)!, ['rsync']);
  frame(14, []);
  expect([...model.processes.values()].map(({ args }) => args)).toEqual([null, 'rsync']);
});

it('refuses a node with more processes than the limit', () => {
  const lines = Array.from({ length: 100_001 }, (_, index) => born(index + 1)[0]!);
  expect(() => node().frame(10, lines)).toThrow('more than 100,000 processes');
});
