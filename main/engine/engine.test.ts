import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { routes } from '../../shared/contract';
import { identifyCluster } from '../config/site/cluster-identity';
import { createEngine } from './engine';
import type { EngineOptions } from './engine-api';

const DEMO = { targets: { kind: 'demo', nodes: 3 } } as const;

function engineIn(options: Partial<EngineOptions> = {}) {
  const home = options.home ?? mkdtempSync(join(tmpdir(), 'engine-'));
  const engine = createEngine({ home, lifetime: 'once', ...options });
  onTestFinished(async () => {
    await engine.close();
    rmSync(home, { recursive: true, force: true });
  });
  const session = async () => {
    const reply = await engine.call('session.get', {});
    if (!reply.ok) throw new Error(reply.message);
    return reply.value;
  };
  return { engine, home, session };
}

it.each([
  ['constructor', {}, 'bad-input'],
  ['fleet.node', { name: 7 }, 'bad-input'],
  ['session.forget', { id: '../other' }, 'bad-input'],
  ['fleet.summary', {}, 'no-cluster'],
])('refuses %s with %j as %s', async (name, input, code) => {
  expect(await engineIn().engine.dispatch(name, input)).toMatchObject({ ok: false, code });
});

it('refuses every action in read-only mode, and still answers queries', async () => {
  const { engine } = engineIn({ readOnly: true });
  await engine.open(DEMO);
  const actions = Object.entries(routes)
    .filter(([, { effect }]) => effect === 'action')
    .map(([name]) => name);
  expect(actions).toContain('reap.run');
  for (const name of actions) expect(await engine.dispatch(name, {})).toMatchObject({ code: 'read-only' });
  expect(await engine.call('fleet.summary', {})).toMatchObject({ value: { nodeCount: 3 } });
});

it('keeps the open cluster when another one fails to open', async () => {
  const { engine, home, session } = engineIn();
  await engine.open(DEMO);
  const reply = await engine.call('session.open', {
    targets: { kind: 'inventory', file: join(home, 'absent') },
  });
  expect(reply).toMatchObject({
    code: 'bad-input',
    message: expect.stringContaining('absent: no such file'),
  });
  expect((await session()).cluster).toMatchObject({ simulated: true });
});

it('has every rate once it has settled, though a scheduler answer hurried a frame', async () => {
  const { fleet } = await engineIn().engine.open(DEMO);
  await fleet.settle();
  const snapshots = [...fleet.nodes.values()].map(({ snapshot }) => snapshot!);
  expect(snapshots.map(({ processes }) => processes.get(1)?.cpuPercent)).not.toContain(null);
  const services = snapshots.flatMap(({ containers }) =>
    [...containers.values()].filter(({ kind }) => kind === 'service'),
  );
  expect(new Set(services.map(({ cpuPercent }) => typeof cpuPercent))).toEqual(new Set(['number']));
});

it('takes ~ for the home folder', () => {
  const { spec } = identifyCluster({ targets: { kind: 'inventory', file: '~/hosts' } });
  expect(spec.targets).toMatchObject({ file: join(homedir(), 'hosts') });
});

it('does not switch a served cluster', async () => {
  expect(await engineIn({ fixedCluster: true }).engine.call('session.open', DEMO)).toMatchObject({
    ok: false,
  });
});

it('saves a cluster for the next start, and reports a damaged entry without touching it', async () => {
  const { engine, home } = engineIn();
  const spec = { name: 'Here', targets: { kind: 'hosts', list: '127.0.0.1:1' }, sshConfig: 'none' } as const;
  await engine.call('session.open', spec);
  const next = engineIn({ home });
  const { saved } = await next.session();
  expect(saved).toMatchObject([{ name: 'Here', spec }]);

  const file = join(home, 'clusters', saved[0]!.id, 'cluster.json');
  writeFileSync(file, '{"format": 2}');
  expect(await next.session()).toMatchObject({
    saved: [],
    notices: [{ message: expect.stringContaining('newer release') }],
  });
  expect(readFileSync(file, 'utf8')).toBe('{"format": 2}');
});

it('follows edits of the policy, and keeps the last good one', async () => {
  const { engine, home, session } = engineIn();
  const policyFile = join(home, 'policy.yaml');
  writeFileSync(policyFile, 'minAge: 5s\n');
  const { fleet, cluster } = await engine.open({ ...DEMO, policyFile });
  writeFileSync(policyFile, '\nminAge: soon\n');
  await cluster.reloadPolicy();
  expect((await session()).notices).toMatchObject([{ message: expect.stringContaining('policy.yaml:2') }]);
  expect(fleet.policy.minAgeMs).toBe(5000);
  writeFileSync(policyFile, 'minAge: 7s\n');
  await expect.poll(() => fleet.policy.minAgeMs, { timeout: 20_000 }).toBe(7000);
  expect((await session()).notices).toEqual([]);
});
