import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { callAsGiven } from '../../client/bridge';
import { send } from '../../client/send';
import { startReap, undoAllReaps, undoReap, useQuickReaps } from './quick-reaps';

vi.mock('../../client/send', () => ({ send: vi.fn() }));
vi.mock('../../client/bridge', () => ({ callAsGiven: vi.fn() }));

const target = { id: 'row', label: 'sleep on n01', processIds: ['n01:boot:7:1'] };
const phase = () => useQuickReaps.getState().get('row')?.phase;

beforeEach(() => {
  vi.useFakeTimers();
  vi.mocked(send)
    .mockReset()
    .mockResolvedValue({ ok: true, value: { results: [] } });
  useQuickReaps.setState(new Map(), true);
});
afterEach(() => vi.useRealTimers());

test('one request goes after five seconds, however often Reap was pressed', async () => {
  startReap(target);
  await vi.advanceTimersByTimeAsync(4999);
  startReap(target);
  expect(send).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(phase()).toBe('done');
  await vi.runAllTimersAsync();
  expect(send).toHaveBeenCalledExactlyOnceWith('reap.run', {
    requestId: expect.any(String),
    selection: { kind: 'ids', ids: target.processIds },
  });
  expect(phase()).toBeUndefined();
});

test('Undo at the last moment sends nothing', async () => {
  startReap(target);
  await vi.advanceTimersByTimeAsync(4999);
  undoAllReaps();
  await vi.runAllTimersAsync();
  expect(send).not.toHaveBeenCalled();
});

test('a reap started again after Undo gets its whole countdown', async () => {
  startReap(target);
  await vi.advanceTimersByTimeAsync(4500);
  undoReap('row');
  startReap(target);
  await vi.advanceTimersByTimeAsync(4999);
  expect(send).not.toHaveBeenCalled();
});

test('a request that has gone cannot be undone, and a failure is not tried again', async () => {
  let answer;
  vi.mocked(send).mockReturnValue(new Promise((resolve) => (answer = resolve)));
  startReap(target);
  await vi.advanceTimersByTimeAsync(5000);
  undoReap('row');
  expect(phase()).toBe('running');
  answer({ ok: false, code: 'failed', message: 'The engine stopped' });
  await vi.advanceTimersByTimeAsync(0);
  expect(phase()).toBe('failed');
  await vi.runAllTimersAsync();
  expect(send).toHaveBeenCalledOnce();
});

test.each([
  [{ results: [{ outcome: 'gone' }] }, { phase: 'done' }],
  [null, { phase: 'failed', isKnown: true, message: expect.stringContaining('nothing was signalled') }],
])('a lost reply is looked up once the engine is back, and not sent again: %j', async (value, shown) => {
  const lost = { ok: false, code: 'unavailable', message: 'No answer' };
  vi.mocked(send).mockResolvedValue(lost);
  vi.mocked(callAsGiven).mockResolvedValueOnce(lost).mockResolvedValue({ ok: true, value });
  startReap(target);
  await vi.advanceTimersByTimeAsync(6000);
  expect(phase()).toBe('running');
  await vi.advanceTimersByTimeAsync(1000);
  expect(useQuickReaps.getState().get('row')).toMatchObject(shown);
  expect(send).toHaveBeenCalledOnce();
});
