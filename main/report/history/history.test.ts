import {
  existsSync,
  openSync,
  closeSync,
  readFileSync,
  statSync,
  writeFileSync,
  writeSync,
  mkdirSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { NewerFormatError, openDatabase } from '../../base/sqlite/database';
import { Batch } from './batch';
import { mapAt, nodeAt } from './read-past';
import { readWaste } from './read-waste';
import { HistoryFile, historyPath } from './store/history-file';
import { bytesInUse, oldestRecord, prune, saveLimits } from './store/limits';
import { livesById } from './store/lives';
import { HISTORY_MIGRATIONS } from './store/schema';
import { GIB, HOUR, life, MINUTE, newHome, on, seriesIn, START, watch } from './testing/recorded';

let home: string;
let file: HistoryFile;
let setAside: string[];

beforeEach(() => {
  home = newHome();
  setAside = [];
  file = new HistoryFile(historyPath(home, 'one'), (keptAs) => setAside.push(keptAs));
  return () => file.close();
});

const node = (usedCores: number | null) => on('node', 'n01', { usedCores, totalCores: 8, rogues: 0 });
const rogue = (id: string, usedCores: number, gpus = 0) =>
  on('rogue', 'n01', { usedCores, usedBytes: 4 * GIB, gpus }, id);
const cores = (from: number, to: number) =>
  seriesIn(file, { kind: 'node', subject: 'n01', from, to }).series[0]!.values.usedCores!;
const steps = () =>
  file.read((sql) => sql.all('SELECT step, count(*) AS rows FROM node_samples GROUP BY step'));

describe('series', () => {
  test('a step is the mean by time of what was measured in it, and unmeasured time is a gap', () => {
    watch(file, START, START + 10_000, [node(1)]);
    watch(file, START + 10_000, START + 40_000, [node(5)]);
    watch(file, START + 40_000, START + MINUTE, [node(null)]);
    watch(file, START + 2 * MINUTE, START + 5 * MINUTE, [node(0)]);
    expect(cores(START - 5 * HOUR + 5 * MINUTE, START + 5 * MINUTE).slice(-5)).toEqual([4, null, 0, 0, 0]);
  });

  test('old samples are rolled up and their fine rows go, while the latest minutes still show', () => {
    const end = START + 26 * HOUR + 5 * MINUTE;
    watch(file, START, end - 30_000, [node(2)]);
    watch(file, end - 30_000, end, [node(7)]);
    expect(steps()).toEqual([
      { step: 10_000, rows: 360 },
      { step: 60_000, rows: 24 * 60 - 2 },
      { step: 600_000, rows: 26 * 6 },
    ]);
    const values = cores(START - 1, end);
    expect(new Set(values.slice(0, -1))).toEqual(new Set([2]));
    expect(values.at(-1)).toBe(2.5);
    expect(cores(START + HOUR, START + HOUR + MINUTE)).toContain(2);
  });

  test.each([1000, MINUTE, 15 * MINUTE, HOUR, 7 * 24 * HOUR, 3660 * 24 * HOUR])(
    'a range of %d ms has at most 300 steps',
    (range) => {
      watch(file, START - MINUTE, START + 7500, [node(1)]);
      const values = cores(START + 7500 - range, START + 7500);
      expect(values.length).toBeLessThanOrEqual(300);
      expect(values).toContain(1);
    },
  );

  test('a clock that was set ahead for a while hides nothing recorded after it is set right', () => {
    watch(file, START + 3 * HOUR, START + 3 * HOUR + 30 * MINUTE, [node(8)]);
    watch(file, START, START + 25 * MINUTE, [node(3)]);
    expect(cores(START - 6 * HOUR, START + 25 * MINUTE).at(-1)).toBe(3);
  });
});

describe('waste', () => {
  const lives = [life('a'), life('b', { user: 'u2002', host: 'n02' })];
  const samples = [rogue('a', 2, 1), rogue('b', 6)];

  test('is what rogues held within the period, by user and by node', () => {
    watch(file, START, START + 3 * HOUR, samples, lives);
    const report = readWaste(home, 'one', START + 30 * MINUTE + 15_000, START + 150 * MINUTE + 15_000);
    expect(report.watchedSeconds).toBe(7200);
    expect(report.total).toEqual({
      rogues: 2,
      coreHours: expect.closeTo(16),
      memoryGibHours: expect.closeTo(16),
      gpuHours: expect.closeTo(2),
    });
    expect(report.users).toMatchObject([
      { user: 'u2002', coreHours: expect.closeTo(12), nodes: 1 },
      { user: 'u2001', coreHours: expect.closeTo(4) },
    ]);
    expect(report.nodes.map((row) => row.node)).toEqual(['n02', 'n01']);
  });

  test('two consoles on one data folder count it once', () => {
    const other = new HistoryFile(file.path);
    for (let at = START; at < START + HOUR; at += 10 * MINUTE) {
      watch(file, at, at + 10 * MINUTE, samples, lives);
      watch(other, at + 3000, at + 7 * MINUTE + 3000, samples, lives);
    }
    other.close();
    expect(readWaste(home, 'one', START - 24 * HOUR, START + HOUR).total).toMatchObject({
      rogues: 2,
      coreHours: expect.closeTo(8, 6),
    });
  });

  test('survives a restart days later, and leaves out the time when no console ran', () => {
    watch(file, START, START + 45 * MINUTE, samples, lives);
    file.close();
    watch(file, START + 72 * HOUR, START + 72 * HOUR + 15 * MINUTE, samples, lives);
    const report = readWaste(home, 'one', START - HOUR, START + 73 * HOUR);
    expect([report.watchedSeconds, report.total.coreHours]).toEqual([3600, expect.closeTo(8, 6)]);
  });

  test('another cluster has none, and asking makes no file', () => {
    watch(file, START, START + MINUTE, samples, lives);
    expect(readWaste(home, 'two', START, START + MINUTE)).toMatchObject({ watchedSeconds: 0, users: [] });
    expect(existsSync(historyPath(home, 'two'))).toBe(false);
  });
});

describe('a moment in the past', () => {
  const process = (pid: number, usedCores: number, args = 'solve') => ({
    ...on('process', 'n01', { usedCores }, `${pid}:1`),
    labels: ['u2001', args, 'rogue'],
  });

  test('shows the nodes, rogues and busiest processes of then, after a roll-up too', () => {
    const busy = Array.from({ length: 12 }, (_, index) => process(100 + index, index));
    const then = [
      on('node', 'n01', { usedCores: 6, totalCores: 8, rogues: 1 }),
      on('node', 'n02', { offline: 1 }),
      rogue('a', 2),
      ...busy,
    ];
    watch(file, START, START + MINUTE, then, [life('a')]);
    watch(file, START + MINUTE, START + 2 * HOUR, [node(0)]);
    file.read((sql) => {
      expect(mapAt(sql, START + 30_000, [])).toMatchObject([
        { name: 'n01', state: 'live', cpuPercent: 75, rogues: 1 },
        { name: 'n02', state: 'offline', cpuPercent: null, rogues: null },
      ]);
      const past = nodeAt(sql, 'n01', START + 30_000)!;
      expect(past).toMatchObject({ stepMs: MINUTE, rogues: [{ id: 'a', usedCores: 2 }] });
      expect(past.busiest.map(({ pid }) => pid)).toEqual([111, 110, 109, 108, 107]);
      expect(nodeAt(sql, 'n01', START + 110 * MINUTE)).toMatchObject({
        stepMs: 10_000,
        rogues: [],
        busiest: [],
      });
      expect([nodeAt(sql, 'n02', START), mapAt(sql, START - HOUR, [])]).toEqual([null, null]);
    });
  });

  test.each([
    ["'); DROP TABLE lives; --", null],
    ['"\\u0000 \\\\ \n 😀', null],
    ['cut \ud83d', 'cut \uFFFD'],
    ['nul \0 here', 'nul \uFFFD here'],
  ])('text from a node stays text: %j', (text, stored) => {
    watch(
      file,
      START,
      START + 10_000,
      [node(1), rogue('a', 1), process(7, 1, text)],
      [life('a', { args: text })],
    );
    const past = file.read((sql) => nodeAt(sql, 'n01', START))!;
    expect([past.busiest[0]!.args, past.rogues[0]!.args]).toEqual([stored ?? text, stored ?? text]);
    expect(file.read((sql) => nodeAt(sql, "n01' OR '1'='1", START))).toBeNull();
  });

  test('a life keeps its first sighting and its peaks when another console reports it', () => {
    watch(
      file,
      START,
      START + 1000,
      [],
      [life('a', { lastSeenAt: START + 9000, peakBytes: 5, ended: true })],
    );
    watch(
      file,
      START,
      START + 1000,
      [],
      [life('a', { firstSeenAt: START + 2000, lastSeenAt: START + 8000, peakBytes: 3 })],
    );
    expect(file.read((sql) => livesById(sql, ['a']))).toMatchObject([
      { firstSeenAt: START, lastSeenAt: START + 9000, peakBytes: 5, ended: true },
    ]);
  });
});

describe('limits', () => {
  test('what is older than the retention goes, lives too', () => {
    watch(file, START, START + HOUR, [node(1)], [life('old', { lastSeenAt: START + HOUR })]);
    watch(file, START + 6 * 24 * HOUR, START + 6 * 24 * HOUR + HOUR, [node(1)], [life('new')]);
    expect(file.read(oldestRecord)).toBe(START);
    watch(file, START + 8 * 24 * HOUR, START + 8 * 24 * HOUR + MINUTE, [node(1)]);
    expect(file.read(oldestRecord)).toBe(START + 6 * 24 * HOUR);
    expect(file.read((sql) => livesById(sql, ['old', 'new'])).map(({ id }) => id)).toEqual(['new']);
  });

  test('over its cap the file shrinks, from the oldest end', () => {
    const maxBytes = 2 ** 20;
    const end = START + 2 * HOUR;
    watch(file, START, end, [
      node(1),
      ...Array.from({ length: 60 }, (_, index) =>
        on('container', 'n01', { usedCores: 0.5 }, `${index}`.padEnd(60, 'x')),
      ),
    ]);
    expect(file.read(bytesInUse)).toBeGreaterThan(2 * maxBytes);
    file.write((sql) => saveLimits(sql, { retentionDays: 7, maxBytes }));
    for (let pass = 0; pass < 60; pass++) file.write((sql) => prune(sql, end));
    file.read((sql) => sql.all('PRAGMA wal_checkpoint(TRUNCATE)'));
    expect(statSync(file.path).size).toBeLessThanOrEqual(maxBytes);
    expect(file.read(oldestRecord)).toBeGreaterThan(START);
    expect(new Set(cores(end - 15 * MINUTE, end))).toEqual(new Set([1]));
  });
});

describe('faults', () => {
  test('a full disk loses nothing that fits once there is room again', () => {
    watch(file, START, START + 10_000, [node(1)]);
    const batch = new Batch();
    for (let index = 0; index < 500; index++) batch.addLife(life(`id${index}`));
    file.read((sql) => sql.all('PRAGMA max_page_count = 1'));
    expect(() => batch.writeTo(file, START, START)).toThrow(/disk is full/);
    file.read((sql) => sql.all('PRAGMA max_page_count = 100000'));
    batch.writeTo(file, START, START);
    expect([file.read((sql) => livesById(sql, ['id499'])).length, setAside]).toEqual([1, []]);
  });

  test('a file that is no database is set aside whole, and recording goes on', () => {
    mkdirSync(dirname(file.path));
    writeFileSync(file.path, 'not a database'.repeat(100));
    expect(() => readWaste(home, 'one', START, START + 1)).toThrow(/not a database/);
    watch(file, START, START + MINUTE, [node(1)]);
    expect(setAside.map((path) => readFileSync(path, 'utf8'))).toEqual(['not a database'.repeat(100)]);
    expect(cores(START, START + MINUTE)).toContain(1);
  });

  test('damage inside is found on use, and a second console follows to the new file', () => {
    watch(file, START, START + HOUR, [node(1)]);
    file.read((sql) => sql.all('PRAGMA wal_checkpoint(TRUNCATE)'));
    const other = new HistoryFile(file.path, (keptAs) => setAside.push(keptAs));
    other.read(oldestRecord);
    file.close();
    const descriptor = openSync(file.path, 'r+');
    writeSync(descriptor, Buffer.alloc(statSync(file.path).size - 8192, 0xff), 0, undefined, 8192);
    closeSync(descriptor);
    watch(file, START + HOUR, START + HOUR + MINUTE, [node(2)]);
    watch(other, START + HOUR + MINUTE, START + HOUR + 2 * MINUTE, [node(3)]);
    other.close();
    expect(setAside.map(existsSync)).toEqual([true]);
    expect(new Set(cores(START, START + HOUR + 2 * MINUTE))).toEqual(new Set([null, 2, 3]));
  });

  test('a file of a later release is refused and left in place', () => {
    openDatabase(file.path, [...HISTORY_MIGRATIONS, 'CREATE TABLE later (id)']).close();
    expect(() => watch(file, START, START + 1000, [])).toThrow(NewerFormatError);
    expect(setAside).toEqual([]);
  });
});
