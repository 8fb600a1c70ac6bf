import { copyFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { endedJobsInput } from '../../../shared/contract/history';
import { Database } from '../../base/sqlite/connection';
import { usageOf } from '../views/container-usage';
import { measureLiveJobs } from '../views/dashboard-cluster';
import { answeringSchedulers } from '../views/job-usage';
import { Batch } from './batch';
import { JobRecorder } from './job-recorder';
import { endedJobs } from './read-jobs';
import { readWaste, reportIn, withReaps } from './read-waste';
import { StartUp } from './start-up';
import { HistoryFile, historyPath } from './store/history-file';
import { GIB, HOUR, life, MINUTE, newHome, on, START, watch } from './testing/recorded';
import { Track } from './track';

const DAY = 24 * HOUR;
const TICK = 10_000;
const JOB = {
  id: '42',
  scheduler: 'slurm',
  aliases: [],
  name: 'train',
  user: 'u2001',
  queue: 'gpu',
  phase: 'live',
  state: 'RUNNING',
  nodes: ['n01', 'n02'],
  startedAt: START,
  endedAt: null,
  allocated: { cores: 8, memoryBytes: 16 * GIB, gpus: 2 },
  details: { Account: 'physics' },
};
const USE = { cpuPercent: 100, memoryBytes: GIB, gpuPercent: 0 };

let home: string;
let file: HistoryFile;

beforeEach(() => {
  home = newHome();
  file = new HistoryFile(historyPath(home, 'one'));
  return () => file.close();
});

/** `run` lets minutes pass in which the scheduler lists `jobs`, and job 42 uses `use` on each of `hosts`. */
function startConsole(now = START) {
  const view = { status: { kind: 'slurm', state: 'complete', askedAt: now }, jobs: [] as object[] };
  const fleet = { schedulers: { views: () => [view], hostsOf: ({ nodes }) => nodes } };
  const batch = new Batch();
  const track = new Track((kind, row) => batch.addRow(kind, row));
  const recorder = new JobRecorder(fleet, (spell) => batch.addJob(spell));
  return async function run(
    minutes,
    {
      jobs = [JOB],
      hosts = JOB.nodes,
      use = USE,
      state = 'complete',
      isAsked = true,
      inContainers = true,
    } = {},
  ) {
    for (const end = now + minutes * MINUTE; now < end; now += TICK) {
      Object.assign(view, {
        jobs,
        status: { ...view.status, state, ...(isAsked && { askedAt: now + TICK }) },
      });
      const parts = new Map([['42', hosts.map((host) => usageOf(host, (name) => use[name]))]]);
      const usage = inContainers ? { jobs: parts } : { jobs: new Map(), outside: parts };
      const samples = await recorder.follow(
        await measureLiveJobs(usage, answeringSchedulers(fleet)),
        now,
        now + TICK,
      );
      track.cover(now, now + TICK, [on('cluster', '', { liveNodes: 2 }), ...samples]);
    }
    recorder.flush();
    batch.writeTo(file, now, now - 80_000);
  };
}

const endedAfter = (minutes: number) => ({
  jobs: [{ ...JOB, phase: 'ended', state: 'COMPLETED', endedAt: START + minutes * MINUTE }],
});
const ended = (query = {}) =>
  file.read((sql) => endedJobs(sql, { ...endedJobsInput.parse(query), from: 0, to: START + DAY }, []).rows);
const report = (since = START, until = START + DAY) => readWaste(home, 'one', since, until);

test('an ended job keeps its mean use and its peak, without page cache, and is found by its words', async () => {
  const run = startConsole();
  await run(30);
  expect(ended()).toEqual([]);
  await run(30, { use: { ...USE, cpuPercent: 300, peakMemoryBytes: 8 * GIB, cacheBytes: 5 * GIB } });
  await run(1, endedAfter(60));
  await run(10, { jobs: [] });
  expect(ended({ filter: 'N02 physics idle' })).toMatchObject([
    {
      id: '42',
      state: 'COMPLETED',
      hosts: 'n[01-02]',
      allocated: JOB.allocated,
      elapsedSeconds: 3600,
      watchedSeconds: 3600,
      usedCores: 4,
      peakBytes: 6 * GIB,
      usedGpus: 0,
      flags: ['idle-gpus'],
    },
  ]);
  expect([ended({ filter: 'n03' }), ended({ user: 'u2002' })]).toEqual([[], []]);
  expect(report().allocations.accounts).toMatchObject([
    {
      account: 'physics',
      allocatedCoreHours: expect.closeTo(8),
      unusedCoreHours: expect.closeTo(4),
      unusedGibHours: expect.closeTo(14),
      unusedGpuHours: expect.closeTo(2),
    },
  ]);
});

test.each([
  ['a node is out of sight', { hosts: ['n01'] }],
  ['there is no rate yet', { use: { ...USE, cpuPercent: null } }],
  ['the scheduler is silent', { state: 'unreachable' }],
  ['the job is suspended', { jobs: [{ ...JOB, state: 'SUSPENDED' }] }],
  [
    'its processes are gone, and the scheduler has not been asked since',
    { use: { cpuPercent: 0, memoryBytes: 0 }, inContainers: false, isAsked: false },
  ],
])('nothing is unused while %s', async (_, circumstances) => {
  const run = startConsole();
  await run(15);
  await run(45, circumstances);
  expect(ended()).toEqual([]);
  await run(1, endedAfter(60));
  expect(ended()).toMatchObject([{ watchedSeconds: 900, usedCores: 2, flags: [] }]);
  expect(report().allocations.total.unusedCoreHours).toBeCloseTo(1.5);
});

test('GPUs that cannot be read are not idle', async () => {
  const run = startConsole();
  await run(10, { use: { ...USE, gpuPercent: null } });
  await run(1, endedAfter(10));
  expect(ended()).toMatchObject([{ usedCores: 2, usedGpus: null, flags: [] }]);
  expect(report().allocations.total.allocatedGpuHours).toBe(0);
});

test('two consoles count a job once, and a restart goes on with it', async () => {
  const consoles = [startConsole(), startConsole()];
  for (let round = 0; round < 10; round++) for (const run of consoles) await run(1.5);
  const later = startConsole(START + 45 * MINUTE);
  await later(15);
  expect(ended()).toEqual([]);
  await later(1, endedAfter(60));
  expect(ended()).toMatchObject([{ watchedSeconds: 1800, usedCores: 2 }]);
  expect(report().allocations.total.unusedCoreHours).toBeCloseTo(3);
});

test('a job that ended while no console ran is kept, as far as it was seen', async () => {
  await startConsole()(10);
  await startConsole(START + HOUR)(1, { jobs: [{ ...JOB, id: '43' }] });
  expect(ended()).toMatchObject([{ id: '42', state: 'ENDED', endedAt: START + 10 * MINUTE, usedCores: 2 }]);
});

test('totals outlast the samples for 13 months, with nothing lost or doubled on the way', () => {
  const midnight = new Date(START).setHours(24, 0, 0, 0);
  const samples = [
    on('allocation', 'u2001', { allocatedCores: 8, unusedCores: 6 }, 'physics'),
    on('rogue', 'n01', { usedCores: 2, usedBytes: GIB, gpus: 0 }, 'a'),
  ];
  watch(file, midnight - HOUR, midnight + 2 * HOUR, samples, [life('a')]);
  for (const later of [DAY, 7 * DAY - 25 * MINUTE, 7 * DAY + 65 * MINUTE, 8 * DAY, 390 * DAY]) {
    watch(file, midnight + later, midnight + later + TICK, []);
    const { total, allocations, days, recordedSince } = report(midnight - DAY, midnight + DAY - HOUR);
    expect([total.rogues, recordedSince]).toEqual([1, expect.closeTo(midnight - HOUR, -6)]);
    expect(allocations.users).toMatchObject([{ user: 'u2001', unusedCoreHours: expect.closeTo(18) }]);
    expect(days.map(({ watchedSeconds, coreHours }) => [watchedSeconds, coreHours])).toEqual([
      [3600, expect.closeTo(2)],
      [7200, expect.closeTo(4)],
    ]);
  }
  const { trend } = withReaps(report(midnight, midnight + 2 * DAY), [{ at: midnight + DAY, processes: 3 }]);
  expect(trend).toMatchObject([
    { watchedSeconds: 7200, reaps: 0 },
    { reaps: 1, reapedProcesses: 3 },
  ]);
  watch(file, midnight + 400 * DAY, midnight + 400 * DAY + TICK, []);
  expect(report(midnight - DAY, midnight + DAY - HOUR).days).toEqual([]);
});

test("the first release's file is read whole where it may not be brought up to date", () => {
  mkdirSync(dirname(file.path));
  copyFileSync(
    join(import.meta.dirname, '../../engine/fixtures/data-folder-1/history/demo-4e07408562be.db'),
    file.path,
  );
  const database = new Database(file.path);
  const sql = { all: (text, ...values) => database.prepare(text).all(values) };
  expect(reportIn(sql, 0, START)).toMatchObject({ total: { rogues: 4 }, allocations: { users: [] } });
  expect(endedJobs(sql, { ...endedJobsInput.parse({}), from: 0, to: START }, []).total).toBe(0);
  database.close();
});

test('sums over nodes are not known until the first nodes have connected, or stop doing so', () => {
  const figures = { usedCores: 1, rogueBytes: 0, totalCores: 8, allocatedCores: 4 };
  const knownWith = (startUp: StartUp, now: number, ...states: string[]) => {
    const nodes = new Map(
      states.map((state, index) => [index, { state, snapshot: { usage: { cpuPercent: 100 } } }]),
    );
    const fleet = { nodes, schedulers: { views: () => [] } };
    return startUp.withoutPartialSums(fleet, [on('cluster', '', figures)], now)[0]!.figures;
  };
  const [prompt, stuck] = [new StartUp(), new StartUp()];
  for (const each of [prompt, stuck])
    expect(knownWith(each, 0, 'live', 'connecting')).toEqual({ allocatedCores: 4 });
  expect(knownWith(prompt, 1000, 'live', 'offline')).toEqual(figures);
  expect(knownWith(prompt, 2000, 'live', 'connecting')).toEqual(figures);
  expect(knownWith(stuck, 30_000, 'live', 'connecting')).toEqual(figures);
});
