import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { attach } from '../../main/engine/attach/attach';
import { createEngine } from '../../main/engine/engine';
import { AttachableEngine } from './attachable-engine';

// The link itself is tested against a real service, in e2e/specs/attach.spec.ts.
vi.mock('../../main/engine/attach/attach', () => ({ attach: vi.fn() }));

const home = mkdtempSync(join(tmpdir(), 'rackwarden-attachable-'));
afterAll(() => rmSync(home, { recursive: true }));

async function attached(readOnly) {
  const session = { cluster: { id: 'c', name: 'Bench' }, readOnly: false, notices: [] };
  const service = { dispatch: vi.fn().mockResolvedValue({ ok: true, value: session }), close: vi.fn() };
  vi.mocked(attach).mockResolvedValue(service);
  const engine = new AttachableEngine(createEngine({ home, lifetime: 'standing', readOnly }), readOnly);
  await engine.dispatch('desktop.attach', { host: 'head1' });
  return { engine, service };
}

test('a read-only app passes no action to a service that would allow it', async () => {
  const { engine, service } = await attached(true);
  expect(await engine.dispatch('reap.run', {})).toMatchObject({ ok: false, code: 'read-only' });
  await engine.dispatch('fleet.nodes', {});
  expect(service.dispatch.mock.calls.map(([name]) => name)).toEqual(['session.get', 'fleet.nodes']);
  expect((await engine.dispatch('session.get', {})).value.readOnly).toBe(true);
});

test('the session answers while the link hangs, and closing it leaves the service running', async () => {
  const { engine, service } = await attached(false);
  service.dispatch.mockClear().mockReturnValue(new Promise(() => {}));
  for (let poll = 0; poll < 3; poll++)
    expect((await engine.dispatch('session.get', {})).value.cluster.name).toBe('Bench on head1');

  await engine.dispatch('session.close', {});
  expect(service.dispatch).toHaveBeenCalledExactlyOnceWith('session.get', {});
  expect(service.close).toHaveBeenCalledOnce();
  expect((await engine.dispatch('session.get', {})).value.cluster).toBeNull();
});
