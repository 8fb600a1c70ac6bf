import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { auditQuerySchema } from '../../../shared/contract/reap';
import { Database } from '../../base/sqlite/connection';
import { AuditLog } from './audit-log';

let root, home, away, file, log, notices;
const logs = [];
function openLog(folder = home) {
  logs.push(new AuditLog(folder, (key, message) => (notices[key] = message)));
  return logs.at(-1);
}
beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  root = fs.mkdtempSync(join(tmpdir(), 'rackwarden-audit-'));
  [home, away] = [join(root, 'home'), join(root, 'away')];
  fs.mkdirSync(away);
  file = join(home, 'audit.db');
  notices = {};
  log = openLog();
});
afterEach(() => {
  for (const each of logs.splice(0)) each.close();
  vi.useRealTimers();
  fs.rmSync(root, { recursive: true });
});

const entry = (pid, fields = {}) => ({
  at: 1_800_000_000_000,
  cluster: 'lab',
  requestId: 'r',
  operator: 'root',
  event: 'intent' as const,
  action: 'TERM',
  pid,
  ...fields,
});
const request = (id, deadline = null) => ({ id, clusterId: 'c', operator: 'root', action: 'kill', deadline });
const everything = auditQuerySchema.parse({ limit: 10_000 });
const pidsOf = (of, onDamage?) => of.query(everything, onDamage).entries.map(({ pid }) => pid);
const pidsIn = (path) => new Database(path).prepare('SELECT pid FROM entries').pluck().all();
const names = (pattern) => fs.readdirSync(home).filter((name) => pattern.test(name));
const copies = () => names(/^audit-until-.*\.db$/).map((name) => join(home, name));
const moveAway = (pattern) =>
  names(pattern).forEach((name) => fs.renameSync(join(home, name), join(away, name)));
const aSecondPasses = () => vi.advanceTimersByTime(1000);
function overwrite(position, length) {
  const descriptor = fs.openSync(file, 'r+');
  fs.writeSync(descriptor, Buffer.alloc(length, 0xff), 0, length, position);
  fs.closeSync(descriptor);
}

describe.each([
  ['moved with its WAL', () => moveAway(/^audit\.db/), true],
  ['moved without its WAL', () => moveAway(/^audit\.db$/), true],
  ['deleted', () => names(/^audit\.db/).forEach((name) => fs.rmSync(join(home, name))), false],
  ['deleted with its folder', () => fs.rmSync(home, { recursive: true }), false],
])('a log that is %s', (_case, happen, isMoved) => {
  test('is followed by a new one, and keeps what was still in the WAL', () => {
    log.append([entry(1)]);
    happen();
    log.append([entry(2)]);
    expect(pidsOf(openLog())).toEqual([2]);
    expect(copies().map(pidsIn)).toEqual([[1]]);
    expect(notices['audit-moved']).toContain(copies()[0]);
    if (isMoved) expect(pidsIn(join(away, 'audit.db'))).toEqual([1]);
  });

  test('is noticed before the next reap', () => {
    log.append([entry(1)]);
    happen();
    aSecondPasses();
    expect(notices).toEqual({ 'audit-moved': expect.stringContaining(file) });
  });

  test('hands on cancellations, warnings and the request under way, once for all its consoles', () => {
    const other = openLog();
    for (const each of [request('done'), request('running'), request('warned', Date.now())]) log.begin(each);
    log.append([
      entry(1, { requestId: 'done' }),
      entry(2, { requestId: 'old/n01', action: 'cancel-warning', processId: 'n01:b:2:9' }),
      entry(3, { requestId: 'warned' }),
      entry(4, { requestId: 'warned/n01' }),
    ]);
    for (const id of ['done', 'warned']) log.finish(id);
    other.append([entry(5, { requestId: 'running' })]);
    happen();
    expect(log.entriesOfProcess('n01:b:2:9')).toMatchObject([{ action: 'cancel-warning' }]);
    other.append([entry(5, { requestId: 'running', event: 'outcome' })]);
    expect(log.unfinishedRequests()).toMatchObject([{ id: 'running' }]);
    expect(() => log.begin(request('done'))).toThrow(/UNIQUE/);
    expect(pidsOf(log)).toEqual([5, 5, 4, 3, 2]);
    expect(copies().map(pidsIn)).toEqual([[1, 2, 3, 4, 5]]);
  });

  test('loses nothing when a new console is the first to write', () => {
    log.append([entry(1)]);
    happen();
    openLog().append([entry(2)]);
    log.append([entry(3)]);
    expect(pidsOf(openLog())).toEqual([3, 2]);
    expect(copies().map(pidsIn)).toEqual([[1]]);
  });
});

test('a log that takes the place of another is added to, and the other is kept', () => {
  const backup = openLog(away);
  backup.append([entry(7)]);
  backup.close();
  log.append([entry(1)]);
  fs.copyFileSync(join(away, 'audit.db'), `${file}.new`);
  fs.renameSync(`${file}.new`, file);
  log.append([entry(2)]);
  expect(pidsOf(openLog())).toEqual([2, 7]);
  expect(copies().map(pidsIn)).toEqual([[1]]);
});

test('a log that is copied and emptied, as logrotate does, begins again', () => {
  log.append([entry(1)]);
  aSecondPasses();
  fs.copyFileSync(file, join(away, 'audit.db'));
  fs.truncateSync(file);
  log.append([entry(2)]);
  expect([pidsIn(join(away, 'audit.db')), pidsOf(openLog())]).toEqual([[1], [2]]);
  expect(notices['audit-moved']).toBeDefined();
});

test('a log that is overwritten takes no intent, is left as it is, and can be moved aside', () => {
  log.append([entry(1)]);
  aSecondPasses();
  const text = 'not a database\n'.repeat(100);
  fs.writeFileSync(file, text);
  expect(() => log.append([entry(2)])).toThrow(`${file}: file is not a database`);
  expect(() => pidsOf(openLog(), () => {})).toThrow(file);
  aSecondPasses();
  expect(notices['audit-file']).toMatch(/audit\.db: file is not a database\. Move it aside/);

  moveAway(/^audit\.db$/);
  log.append([entry(3)]);
  aSecondPasses();
  expect([pidsOf(log), notices['audit-file']]).toEqual([[3], null]);
  expect(fs.readFileSync(join(away, 'audit.db'), 'utf8')).toBe(text);
});

describe.each([
  ['a damaged page', () => overwrite(4096 * 40, 4096)],
  ['its end cut off', () => fs.truncateSync(file, fs.statSync(file).size - 4096 * 2)],
])('a log with %s', (_case, damage) => {
  beforeEach(() => {
    const common = { args: 'x'.repeat(1000), action: 'cancel-warning' };
    log.append(Array.from({ length: 300 }, (_, index) => entry(index + 1, common)));
    aSecondPasses();
  });

  test('shows what can be read and says so, but gives no decision half an answer', () => {
    const damaged = join(away, 'audit.db');
    damage();
    fs.copyFileSync(file, damaged);
    const before = fs.readFileSync(damaged);
    const [reader, onDamage] = [openLog(away), vi.fn()];
    const pids = pidsOf(reader, onDamage);
    expect(pids.length).toBeGreaterThan(290);
    expect(pids.length).toBeLessThan(300);
    expect(pids.at(-1)).toBe(1);
    expect(onDamage).toHaveBeenCalledWith(expect.stringContaining(damaged));
    expect(() => reader.entriesOfRequest('r')).toThrow(damaged);
    expect(fs.readFileSync(damaged).equals(before)).toBe(true);
  });

  test('hands on the cancellations that can be read when it is moved aside', () => {
    damage();
    moveAway(/^audit\.db/);
    expect(pidsOf(log).length).toBeGreaterThan(290);
  });
});
