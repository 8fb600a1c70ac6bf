import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isShortLived } from '../../../shared/short-lived';
import type { FileWatch } from '../collect/link';
import { parseFacts } from '../parse/facts';
import { NodeModel } from './node-model';

const SLICE = '/user.slice/user-2001.slice';
const SSHD = '/system.slice/ssh.service';

interface Task {
  ppid: number;
  uid: number;
  cgroup: string;
  start: number;
  own: number;
  children: number;
}

/** A kernel that counts in ticks, and a collector that reads sleepers only when it is told to. */
function node({ hasCgroups = true } = {}) {
  const watches = new Map<number, FileWatch>();
  const mounts = hasCgroups ? ['mount 1 1 0:1 / /cg rw - cgroup2 none rw'] : [];
  const model = new NodeModel(
    parseFacts(['boot b', 'page 4096', 'ticks 100', 'uid 1500', 'pid 30', ...mounts]),
    { watch: (handle, file) => watches.set(handle, file), unwatch: (handle) => watches.delete(handle) },
    0.7,
  );
  const tasks = new Map<number, Task>();
  const sent = new Map<number, string>();
  const lively = new Set<number>();
  const counters = new Map<string, number>();
  let uptime = 1000;
  const charge = (cgroup: string, ticks: number) => counters.set(cgroup, (counters.get(cgroup) ?? 0) + ticks);
  const kernel = {
    start(pid: number, given: Partial<Task> = {}) {
      tasks.set(pid, { ppid: 1, uid: 2001, cgroup: SLICE, start: uptime, own: 0, children: 0, ...given });
    },
    run(pid: number, ticks: number) {
      tasks.get(pid)!.own += ticks;
      charge(tasks.get(pid)!.cgroup, ticks);
    },
    end(pid: number) {
      const { ppid, own, children } = tasks.get(pid)!;
      tasks.delete(pid);
      tasks.get(ppid)!.children += own + children;
      for (const task of tasks.values()) if (task.ppid === pid) task.ppid = 1;
    },
  };
  kernel.start(1, { ppid: 0, uid: 0, cgroup: '/init.scope', start: 0 });

  function frame(seconds = 2, mayBeQuiet = false): number[] | null {
    uptime += seconds;
    const read = model.accounting.balance.planFrame(model.processes.values(), mayBeQuiet, 300);
    const lines = model.frame === 0 ? [`s + /cg${SLICE}`] : [];
    for (const pid of sent.keys()) if (!tasks.has(pid) && sent.delete(pid)) lines.push(`x ${pid}`);
    for (const [pid, { ppid, uid, cgroup, start, own, children }] of tasks) {
      const text = `p ${pid} ${own > 0 ? 'R' : 'S'} 0 ${own} 0 1 1 ${ppid} 1 0 0 0 1 ${Math.round(start * 100)} a\nc ${pid} ${children}`;
      if (sent.get(pid) === text || (read && sent.has(pid) && !lively.has(pid) && !read.includes(pid)))
        continue;
      if (sent.has(pid)) lively.add(pid);
      sent.set(pid, text);
      lines.push(...text.split('\n'), `d ${pid} ${uid} 0 ${uid} 0::${cgroup}`);
    }
    for (const [handle, { path, keys }] of watches) {
      const below = [...counters].filter(([cgroup]) =>
        `/cg${cgroup}/`.startsWith(path.replace('cpu.stat', '')),
      );
      if (keys[0] === 'usage_usec')
        lines.push(`f ${handle} ${below.reduce((sum, [, ticks]) => sum + ticks * 1e4, 0)}`);
    }
    const times = { requestedAt: uptime, receivedAt: uptime, sampledAt: uptime };
    model.apply({ number: model.frame + 1, full: model.frame === 0, uptime, lines }, times);
    return read;
  }
  const settle = () => [0, 0.01, 2].forEach((seconds) => frame(seconds));
  const shortLived = () => [...model.processes.values()].filter(isShortLived);
  const percentOf = (pid: number) => model.processes.get(pid)?.cpuPercent;
  /** One that comes and goes between two frames. */
  const flicker = (ticks: number, given: Partial<Task> = {}) => {
    kernel.start(999, given);
    kernel.run(999, ticks);
    kernel.end(999);
  };
  return { model, kernel, tasks, frame, settle, shortLived, percentOf, flicker };
}

it('counts every tick of a tree once, whenever its processes begin and end', () => {
  const step = fc.record({
    kind: fc.constantFrom('fork', 'run', 'run', 'end', 'frame'),
    pick: fc.nat(),
    ticks: fc.nat(90),
  });
  const property = fc.property(fc.array(step, { maxLength: 60 }), (steps) => {
    const { model, kernel, tasks, frame, settle, shortLived } = node();
    kernel.start(10, { start: 0 });
    settle();
    let [used, shown, nextPid] = [0, 0, 11];
    for (const { kind, pick, ticks } of [...steps, { kind: 'frame', pick: 0, ticks: 0 }]) {
      const own = [...tasks.keys()].filter((pid) => pid >= 10);
      const pid = own[pick % own.length]!;
      const isLeaf = pid !== 10 && ![...tasks.values()].some(({ ppid }) => ppid === pid);
      if (kind === 'fork') kernel.start(nextPid++, { ppid: pid });
      else if (kind === 'end' && isLeaf) kernel.end(pid);
      else if (kind === 'run') {
        kernel.run(pid, ticks);
        used += ticks;
      } else if (kind === 'frame') {
        frame(1);
        for (const { cpuPercent } of model.processes.values()) shown += cpuPercent ?? 0;
      }
    }
    expect(shown).toBeCloseTo(used, 3);
    expect(shortLived()).toEqual([]);
  });
  fc.assert(property, { seed: 16, numRuns: 200 });
});

it("shows orphans that no frame ever held as their slice's owner's, until they stop coming", () => {
  const { frame, settle, shortLived, flicker, percentOf } = node();
  settle();
  flicker(100);
  frame();
  expect(shortLived()).toEqual([]);
  flicker(100);
  frame();
  expect(
    shortLived().map(({ uid, cpuPercent, cgroup, lastedSeconds }) => [
      uid,
      cpuPercent,
      cgroup,
      lastedSeconds,
    ]),
  ).toEqual([[2001, 50, SLICE, expect.closeTo(4)]]);
  expect(percentOf(1)).toBe(0);
  for (let count = 0; count < 31; count++) frame();
  expect(shortLived()).toEqual([]);
});

it.each([true, false])(
  'gives them to the user who was caught at it in a shared place; cgroups: %s',
  (hasCgroups) => {
    const { kernel, frame, settle, shortLived, flicker } = node({ hasCgroups });
    kernel.start(5, { uid: 0, cgroup: SSHD, start: 0 });
    settle();
    for (const pid of [20, 21, 22]) {
      flicker(90, { uid: 2002, cgroup: SSHD });
      kernel.start(pid, { uid: 2002, cgroup: SSHD });
      kernel.run(pid, 1);
      frame();
      kernel.end(pid);
    }
    expect(shortLived().map(({ uid, cpuPercent }) => [uid, cpuPercent])).toEqual([[2002, 45]]);
  },
);

it('does not take the last second of a long process for short-lived work', () => {
  const { kernel, frame, settle, shortLived } = node();
  const pids = [10, 11, 12, 13];
  for (const pid of pids) kernel.start(pid, { start: 0 });
  settle();
  for (let gone = -1; gone < 3; gone++) {
    for (const pid of pids.slice(Math.max(0, gone))) kernel.run(pid, 200);
    if (gone >= 0) kernel.end(pids[gone]!);
    frame();
  }
  expect(shortLived()).toEqual([]);
});

it('reads no sleeper while the counters are explained, and rates one that wakes within two frames', () => {
  const { model, kernel, frame, settle, percentOf, shortLived } = node();
  kernel.start(10, { start: 0 });
  kernel.start(11, { start: 0 });
  kernel.start(12, { start: 0, cgroup: SSHD });
  settle();
  const working = (pids: number[], seconds = 2) => {
    for (const pid of pids) kernel.run(pid, 100 * seconds);
    return frame(seconds, true);
  };
  kernel.run(10, 200);
  frame();
  expect([working([10]), working([10])]).toEqual([[], []]);

  working([10, 11]);
  expect(model.accounting.balance.wantsAnotherFrame).toBe(true);
  expect(working([10, 11], 0.1)).toEqual([10, 11]);
  expect([percentOf(10), percentOf(11)]).toEqual([100, 100]);
  expect(working([10, 11])).toEqual([]);
  expect(shortLived()).toEqual([]);
});

it('reads every process of a node that has no counters', () => {
  const { kernel, frame, settle } = node({ hasCgroups: false });
  kernel.start(10, { start: 0 });
  settle();
  expect(frame(2, true)).toEqual([1, 10]);
});
