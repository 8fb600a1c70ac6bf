import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { AuditLog } from '../audit/audit-log';
import { EnforcementState } from './state';

// The fixture is what the first release wrote. It is never made again.
const home = mkdtempSync(join(tmpdir(), 'rackwarden-stored-'));
cpSync(join(import.meta.dirname, 'fixtures/format-1'), home, { recursive: true });
afterAll(() => rmSync(home, { recursive: true }));

test('an audit log of format 1 opens', () => {
  const log = new AuditLog(home);
  expect(log.entriesOfRequest('finished')).toMatchObject([
    { event: 'intent', action: 'TERM', at: 1_800_000_000_000, evidence: 'u2001 has no job on n01' },
    { event: 'outcome', outcome: 'gone', pid: 4711, args: 'python train.py' },
  ]);
  expect(log.unfinishedRequests()).toMatchObject([{ id: 'interrupted', action: 'kill' }]);
});

test('enforcement state of format 1 opens', () => {
  const state = new EnforcementState(home, 'lab');
  expect(state.all('breaker').get('tripped')?.cause).toMatch(/^11 nodes/);
  expect(state.all('maintenance').get('n02')?.reason).toBe('benchmarks');
  expect([...state.all('warning').values()]).toMatchObject([
    { dueUptime: 1500, action: { kind: 'terminate' } },
  ]);
  expect([...state.all('reaped').values()]).toMatchObject([{ uptimes: [900] }]);
});
