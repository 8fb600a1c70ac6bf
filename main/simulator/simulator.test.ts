import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import ssh2 from 'ssh2';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createEngine } from '../engine/engine';
import { startSimulator } from './simulator';

test('only its own key logs in, and closing removes its files', async () => {
  const simulator = await startSimulator({ nodes: 1 });
  const { address, port, user } = simulator.hosts[0]!;
  const privateKey = ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 }).private;
  const client = new ssh2.Client().connect({ host: address, port: port!, username: user!, privateKey });
  await expect(once(client, 'ready')).rejects.toThrow(/authentication methods failed/);
  await once(client.end(), 'close');
  await simulator.close();
  expect(existsSync(simulator.sshConfig)).toBe(false);
});

describe('the demo, through the engine and with no policy file', () => {
  const home = mkdtempSync(join(tmpdir(), 'rackwarden-demo-test-'));
  const engine = createEngine({ home, lifetime: 'once' });
  const ask = async (route, input = {}) => {
    const reply = await engine.call(route, input);
    if (!reply.ok) throw new Error(reply.message);
    return reply.value;
  };
  beforeAll(async () => {
    const { fleet } = await engine.open({ targets: { kind: 'demo', nodes: 84 } });
    await fleet.settle();
  }, 120_000);
  afterAll(async () => {
    await engine.close();
    rmSync(home, { recursive: true });
  });

  test('has rogues of every origin, and a node that is offline', async () => {
    const { rows } = await ask('rogues.trees');
    expect(new Set(rows.map(({ origin }) => origin.kind))).toEqual(
      new Set(['multiplexer', 'ssh', 'editor', 'cron', 'container', 'job', 'detached']),
    );
    expect(await ask('fleet.summary')).toMatchObject({
      states: { live: 83, offline: 1 },
      schedulers: [{ state: 'complete' }],
    });
  });

  test('has a script whose children do its work, and work beside a job, which is a notice', async () => {
    const { rows } = await ask('rogues.inbox', { query: 'sweep.sh' });
    expect(rows[0].holdings.cpuPercent).toBeGreaterThan(100);
    expect(await ask('rogues.outsideJobs')).toMatchObject([
      { command: 'python plot.py', job: expect.any(String), lead: { verdict: 'reserved' } },
    ]);
  });

  test('the queues, the jobs and the users each add up to the cluster', async () => {
    const sum = (rows, read) => rows.reduce((total, row) => total + read(row), 0);
    const [cluster, jobs, users, map] = await Promise.all(
      ['cluster', 'jobs', 'users', 'map'].map((view) => ask(`dashboard.${view}`)),
    );
    const { allocatedCores, availableCores, totalCores, rogues, runningJobs } = cluster.figures;
    expect([
      sum(cluster.queues, (queue) => queue.allocated.cores),
      sum(jobs.rows, (job) => job.allocated.cores),
      sum(users, (user) => user.allocatedCores ?? 0),
    ]).toEqual([allocatedCores, allocatedCores, allocatedCores]);
    expect([
      sum(users, (user) => user.counts.rogue),
      sum(map, (node) => node.rogues ?? 0),
      jobs.total,
    ]).toEqual([rogues, rogues, runningJobs]);
    // The offline node's 64 cores are neither allocated nor available.
    expect([totalCores - allocatedCores - availableCores, cluster.racks]).toEqual([64, 5]);
  });

  test('a job has its containers on all its nodes, and jobs are filtered, sorted and paged', async () => {
    const { rows, total } = await ask('dashboard.jobs', { filter: 'BATCH', sort: 'nodeCount', limit: 5 });
    expect([rows.length, total > 5, new Set(rows.map(({ queue }) => queue))]).toEqual([
      5,
      true,
      new Set(['batch']),
    ]);
    const job = await ask('dashboard.job', { id: rows[0].id });
    expect(job.containers.map(({ cpuLimitCores }) => cpuLimitCores)).toEqual(
      Array(4).fill(job.allocated.cores / 4),
    );
    expect(await ask('dashboard.job', { id: 'none' })).toBeNull();
  });

  test('a drain shows on the map', async () => {
    await ask('nodes.drain', { hosts: ['n01'], reason: "it's\nstuck" });
    await expect
      .poll(async () => (await ask('dashboard.map'))[0], { timeout: 25_000 })
      .toMatchObject({ name: 'n01', drained: true });
  });
});
