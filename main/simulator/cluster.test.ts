import { expect, test } from 'vitest';
import { SimulatedCluster } from './cluster';
import { FrameWriter } from './frames';

function simulate(options = {}) {
  const clock = { now: Date.UTC(2027, 0, 4) };
  const defaults = {
    nodes: 60,
    seed: 1,
    processesPerNode: 60,
    busyShare: 0.02,
    offlineShare: 0.05,
    rogueShare: 0.1,
  };
  return { clock, cluster: new SimulatedCluster({ ...defaults, now: () => clock.now, ...options }) };
}

test('a seed always gives the same jobs, and another seed others', () => {
  const jobsOf = (seed) =>
    [...simulate({ seed }).cluster.scheduler().jobs].map(({ name, user, cores }) => [name, user.name, cores]);
  expect(jobsOf(1)).toEqual(jobsOf(1));
  expect(jobsOf(2)).not.toEqual(jobsOf(1));
});

test.each([1, 3, 2500])('%d nodes have distinct names', (nodes) => {
  expect(simulate({ nodes }).cluster.plans.size).toBe(nodes);
});

test('over hours jobs come and go, no node is overbooked, and the tables do not grow', () => {
  const { clock, cluster } = simulate({ processesPerNode: 500 });
  const first = [...cluster.scheduler().jobs];
  const plans = [...cluster.plans.values()];
  for (let minute = 0; minute < 360; minute += 3) {
    clock.now += 180_000;
    expect(cluster.node(plans[0]!).machine.processes.size).toBe(500);
    expect(
      plans.filter(({ freeCores, offline, running }) => freeCores < 0 || (offline && running.size > 0)),
    ).toEqual([]);
  }
  const { jobs } = cluster.scheduler();
  expect(first.filter((job) => jobs.has(job) && job.startedAt! < Date.UTC(2027, 0, 4))).toEqual([]);
  expect(jobs.size).toSatisfy((size) => size > first.length / 2 && size < first.length * 2);
});

test('deltas rebuild what a full frame gives', () => {
  const { clock, cluster } = simulate({ nodes: 3 });
  const plan = cluster.plans.get('n01')!;
  const frames = new FrameWriter(cluster.node(plan));
  function apply(table, lines) {
    for (const [kind, pid, ...fields] of lines.map((line) => line.split(' '))) {
      if (kind === 'x') table.delete(pid);
      else if (kind !== 'd') table.set(pid, [...fields, ...(kind === 'u' ? table.get(pid).slice(6) : [])]);
    }
    return table;
  }
  const table = apply(new Map(), frames.lines(true, false));
  const before = structuredClone(table);
  for (let step = 0; step < 40; step++) {
    clock.now += 600_000;
    const node = cluster.node(plan);
    expect(apply(table, frames.lines(false, false))).toEqual(
      apply(new Map(), new FrameWriter(node).lines(true, false)),
    );
  }
  expect([...table.keys()]).not.toEqual([...before.keys()]);
});
