import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { auditQuerySchema } from '../../../shared/contract/reap';
import { openDatabase } from '../../base/sqlite/database';
import { AuditLog, type NewAuditEntry } from './audit-log';
import { AUDIT_MIGRATIONS } from './schema';

let home: string;
let log: AuditLog;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'rackwarden-audit-'));
  log = new AuditLog(home);
});
afterEach(() => {
  log.close();
  rmSync(home, { recursive: true });
});

function entry(fields: Partial<NewAuditEntry> = {}): NewAuditEntry {
  return {
    at: 1,
    cluster: 'lab',
    requestId: 'r',
    operator: 'root',
    event: 'intent',
    action: 'TERM',
    ...fields,
  };
}
const find = (query: object) => log.query(auditQuerySchema.parse(query));

test('pages run from newest to oldest without a gap', () => {
  log.append([1, 2, 3, 4].map((pid) => entry({ pid })));
  const first = find({ limit: 2 });
  const second = find({ limit: 2, before: first.next });
  expect([...first.entries, ...second.entries].map(({ pid }) => pid)).toEqual([4, 3, 2, 1]);
  expect(second.next).toBeNull();
});

test('filters combine', () => {
  log.append([
    entry({ pid: 1, at: 1_800_000_000_000, user: 'u2001', args: 'python Train.py' }),
    entry({ pid: 2, at: 1_800_000_000_001, user: 'u2001', event: 'outcome', outcome: 'gone' }),
    entry({ pid: 3, at: 1_800_000_000_002, user: 'u2002', host: 'n01' }),
  ]);
  const pids = (query: object) => find(query).entries.map(({ pid }) => pid);
  expect(pids({ user: 'u2001' })).toEqual([2, 1]);
  expect(pids({ user: 'u2001', since: 1_800_000_000_001 })).toEqual([2]);
  expect(pids({ until: 1_800_000_000_000 })).toEqual([1]);
  expect(pids({ outcome: 'gone' })).toEqual([2]);
  expect(pids({ text: 'TRAIN' })).toEqual([1]);
  expect(pids({ text: 'n01' })).toEqual([3]);
});

test('the clusters that share a log can be told apart', () => {
  log.append(['alpha', 'beta', 'beta (simulated)'].map((cluster, pid) => entry({ pid, cluster })));
  const pids = (query: object) => log.query({ ...query, limit: 10 }).entries.map(({ pid }) => pid);
  expect(pids({ cluster: 'beta' })).toEqual([1]);
  expect(pids({ clusterOrDemo: 'beta' })).toEqual([2, 1]);
  expect([pids({ simulated: true }), pids({ simulated: false })]).toEqual([[2], [1, 0]]);
});

test('text stays text in SQL', () => {
  const args = `'); DROP TABLE entries; -- 100% "\n\u001b[2J`;
  log.append([entry({ args }), entry({ args: 'other' })]);
  expect(find({ text: args }).entries.map((found) => found.args)).toEqual([args]);
  expect(find({ text: '%' }).entries).toHaveLength(1);
  expect(find({ user: "' OR '1'='1" }).entries).toEqual([]);
});

test('text that SQLite cannot hold as it is loses nothing around it', () => {
  log.append([entry({ args: 'before\0after \ud800 end' })]);
  expect(find({}).entries[0]!.args).toMatch(/^before.+after .+ end$/su);
});

test('entries can be neither changed nor deleted', () => {
  log.append([entry()]);
  const database = openDatabase(join(home, 'audit.db'), AUDIT_MIGRATIONS);
  expect(() => database.exec("UPDATE entries SET operator = 'other'")).toThrow(/append-only/);
  expect(() => database.exec('DELETE FROM entries')).toThrow(/append-only/);
});

test('a request id is taken once, for every console of the folder', () => {
  const request = { id: 'r', clusterId: 'c', operator: 'root', action: 'kill', deadline: null } as const;
  const other = new AuditLog(home);
  log.begin(request);
  expect(() => other.begin(request)).toThrow(/UNIQUE/);
  expect(other.unfinishedRequests()).toMatchObject([request]);
  log.finish('r');
  expect(other.unfinishedRequests()).toEqual([]);
});
