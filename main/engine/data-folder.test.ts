import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createEngine } from './engine';
import { readReport } from './read-report';

// The first release wrote this folder, watching the demo. It is never edited or made again:
// a release that cannot read it needs a migration.
const FIXTURE = join(import.meta.dirname, 'fixtures/data-folder-1');
const CLOSED_AT = 1_798_221_015_000;
const BEFORE_THE_REAP = 1_798_220_875_000;

const home = mkdtempSync(join(tmpdir(), 'rackwarden-stored-'));
cpSync(FIXTURE, home, { recursive: true });
const engine = createEngine({
  home,
  lifetime: 'once',
  clock: { now: () => CLOSED_AT, monotonic: () => performance.now() },
});
let opened;

beforeAll(async () => {
  opened = await engine.open({ targets: { kind: 'demo', nodes: 3 } });
});
afterAll(async () => {
  await engine.close();
  rmSync(home, { recursive: true });
});

test('its saved cluster and its policy open, with nothing to report', async () => {
  expect(await engine.call('session.get', {})).toMatchObject({
    value: { notices: [], saved: [{ name: 'Research cluster', spec: { intervalSeconds: 5 } }] },
  });
  expect([...opened.fleet.policy.exempt.users]).toEqual(['backup']);
});

test('its history gives the same limits, waste and past', async () => {
  expect(await engine.call('history.status', {})).toMatchObject({
    value: { retentionDays: 30, maxBytes: 2 ** 29 },
  });
  expect(await engine.call('history.waste', { rangeMs: 86_400_000, until: CLOSED_AT })).toMatchObject({
    value: { total: { rogues: 4, coreHours: expect.closeTo(0.52, 1), gpuHours: expect.closeTo(0.01, 3) } },
  });
  expect(await engine.call('history.node', { host: 'gpu01', at: BEFORE_THE_REAP })).toMatchObject({
    value: {
      rogues: expect.arrayContaining([expect.objectContaining({ command: 'python train.py', ended: true })]),
    },
  });
});

test('its report counts its reap, and calls nothing unused that it did not measure', () => {
  const period = { since: CLOSED_AT - 86_400_000, until: CLOSED_AT };
  const { id, name } = opened.cluster;
  expect(readReport(home, { id, name }, period, expect.unreachable)).toMatchObject({
    total: { rogues: 4 },
    reaps: { reaps: 1, reapedProcesses: 6 },
    allocations: { users: [] },
    trend: expect.arrayContaining([expect.objectContaining({ reaps: 1, rogues: 4 })]),
  });
});

test('its audit log, snoozes and maintenance list are whole', async () => {
  expect(await engine.call('audit.query', { requestId: 'first', outcome: 'gone' })).toMatchObject({
    value: { entries: Array(6).fill({ operator: 'admin', host: 'gpu01', user: 'research_alpha' }) },
  });
  expect(await engine.call('rogues.snoozes', {})).toMatchObject({
    value: [{ user: 'u2022', command: 'MATLAB' }],
  });
  expect(await engine.call('enforcement.status', {})).toMatchObject({
    value: { maintenance: [{ host: 'n02', reason: 'new disks' }] },
  });
});
