import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { identifyCluster } from '../../config/site/cluster-identity';
import { createEngine } from '../../engine/engine';
import { showAllProcesses } from '../../engine/testing/all-processes';
import { rogueTreesOf } from '../../fleet/trees/rogue-trees';
import { Batch } from './batch';
import { ClusterRecorder } from './cluster-recorder';
import { NodeRecorder } from './node-recorder';
import { mapAt, nodeAt } from './read-past';
import { HistoryFile, historyPath } from './store/history-file';
import { livesSeen } from './store/lives';
import { newHome, seriesIn, START } from './testing/recorded';

const DEMO = { targets: { kind: 'demo', nodes: 3 }, intervalSeconds: 0.3 } as const;

async function openDemo(home: string, lifetime: 'once' | 'standing') {
  const engine = createEngine({ home, lifetime });
  onTestFinished(() => engine.close());
  const { fleet } = await engine.open(DEMO);
  return { engine, fleet };
}

/** Recorders on the demo, whose clock moves only with `frameAt`. */
async function recordDemo({ nodeCount = 3, onScreen = false } = {}) {
  const home = newHome();
  const { engine, fleet } = await openDemo(home, 'once');
  await fleet.settle();
  const file = new HistoryFile(join(home, 'own.db'));
  onTestFinished(() => file.close());
  let now = START;
  const clock = { now: () => now, monotonic: () => now };
  const node = showAllProcesses(fleet).nodes.get('gpu01')!;
  const local = Object.assign(node, { isAttended: () => onScreen, drained: false });
  const recorder = new NodeRecorder({ nodes: new Map(), nodeCount, clock, intervalMs: 300 });
  const ofCluster = new ClusterRecorder(fleet, clock);
  async function frameAt(seconds: number) {
    await node.refresh();
    now = START + seconds * 1000;
    const containers = [...node.snapshot!.containers.values()].map((view) => ({
      identity: view,
      figure: (name) => view[name],
    }));
    recorder.noteFrame(Object.assign(local, { containers }));
    await ofCluster.tick();
  }
  function write() {
    const batch = new Batch();
    for (const each of [recorder, ofCluster]) batch.addTaken(each.take(false));
    batch.writeTo(file, now, now - 80_000);
  }
  return { engine, file, recorder, node, frameAt, write };
}

test('frames become series, moments and lives; a reaped rogue ends, and a sleep is a gap', async () => {
  const { engine, file, recorder, node, frameAt, write } = await recordDemo();
  await frameAt(0);
  await frameAt(20);
  const tree = rogueTreesOf(node).find(({ command }) => command === 'python train.py')!;
  const ids = tree.members.map((member) => node.idOf(member));
  await engine.call('reap.run', { requestId: 'one', selection: { kind: 'ids', ids } });
  for (const seconds of [30, 200, 220]) await frameAt(seconds);
  await frameAt(224);
  const now = START + 224_000;
  write();
  expect(recorder.untaken(node, 'node')).toMatchObject([
    { from: START + 220_000, to: now, figures: { totalCores: 48 } },
  ]);

  file.read((sql) => {
    const [before, later] = [nodeAt(sql, 'gpu01', START + 5000)!, nodeAt(sql, 'gpu01', START + 25_000)!];
    expect(before.rogues).toContainEqual(
      expect.objectContaining({ id: ids[0], origin: 'tmux', peakProcesses: ids.length }),
    );
    expect(before.busiest[0]).toMatchObject({
      verdict: 'managed',
      usedCores: expect.toSatisfy((cores) => cores > 1),
    });
    expect(later.rogues.map(({ id }) => id)).not.toContain(ids[0]);
    const ended = livesSeen(sql, { from: START, to: now, offset: 0, limit: 10 }).rows.filter(
      (life) => life.ended,
    );
    expect(ended).toMatchObject([{ id: ids[0], firstSeenAt: START, lastSeenAt: START + 20_000 }]);
    expect([mapAt(sql, START + 100_000, []), mapAt(sql, START + 205_000, [])?.length]).toEqual([null, 1]);
  });
  const period = { from: START, to: now };
  expect(seriesIn(file, { kind: 'queue', ...period }).series.map(({ subject }) => subject)).toEqual([
    'batch',
    'gpu',
  ]);
  expect(
    seriesIn(file, { kind: 'container', subject: 'gpu01', ...period }).series.map(({ part }) => part),
  ).toContainEqual(expect.stringMatching(/^slurm:/));
});

test.each([
  { nodes: 2000, rogue: false, onScreen: false, inDetail: true },
  { nodes: 2001, rogue: false, onScreen: false, inDetail: false },
  { nodes: 2001, rogue: true, onScreen: false, inDetail: true },
  { nodes: 2001, rogue: false, onScreen: true, inDetail: true },
])('containers and busiest processes are recorded: %o', async ({ nodes, rogue, onScreen, inDetail }) => {
  const { engine, file, node, frameAt, write } = await recordDemo({ nodeCount: nodes, onScreen });
  if (!rogue) {
    const ids = node.rogues.map((process) => node.idOf(process));
    await engine.call('reap.run', { requestId: 'all', selection: { kind: 'ids', ids } });
  }
  for (const seconds of [0, 20]) await frameAt(seconds);
  write();

  const period = { subject: 'gpu01', from: START, to: START + 20_000 };
  expect({
    node: seriesIn(file, { kind: 'node', ...period }).series.length > 0,
    containers: seriesIn(file, { kind: 'container', ...period }).series.length > 0,
    busiest: file.read((sql) => nodeAt(sql, 'gpu01', START + 5000)!.busiest.length > 0),
  }).toEqual({ node: true, containers: inDetail, busiest: inDetail });
});

test('a history that cannot be written raises a notice, and live charts go on', async () => {
  const home = newHome();
  writeFileSync(join(home, 'history'), '');
  const { engine } = await openDemo(home, 'standing');
  await expect
    .poll(async () => JSON.stringify(await engine.call('session.get', {})), { timeout: 20_000 })
    .toContain('History is not being saved');
  await expect
    .poll(() => engine.call('history.series', { kind: 'cluster', rangeMs: 60_000 }), { timeout: 20_000 })
    .toMatchObject({ value: { series: [{ subject: '' }] } });
});

test('a damaged file is reported with where it is kept', async () => {
  const home = newHome();
  const path = historyPath(home, identifyCluster(DEMO).id);
  mkdirSync(dirname(path));
  writeFileSync(path, 'x'.repeat(5000));
  const { engine } = await openDemo(home, 'standing');
  expect(await engine.call('history.status', {})).toMatchObject({
    value: { retentionDays: 7, maxBytes: 2 * 2 ** 30 },
  });
  expect(JSON.stringify(await engine.call('session.get', {}))).toContain(`kept as ${path}.damaged-`);
});
