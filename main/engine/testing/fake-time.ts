import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import { vi } from 'vitest';
import { abortable } from '../../base/abortable';

const STEP_MS = 100;
const PATIENCE_MS = 600_000;

/** Gives the function that brings real time back. */
export function useFakeTime(): () => void {
  vi.useFakeTimers({
    now: new Date(2027, 0, 15, 14),
    toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date', 'performance'],
  });
  // vitest leaves this one real.
  const sleep = vi.spyOn(timers, 'setTimeout').mockImplementation((ms, value, { signal } = {}) => {
    const slept = new Promise((resolve) => setTimeout(resolve, ms, value));
    return signal ? abortable(slept, signal) : slept;
  });
  syncBuiltinESMExports();
  return () => {
    sleep.mockRestore();
    vi.useRealTimers();
    syncBuiltinESMExports();
  };
}

/** Time stands still while a file is read, so that a busy machine changes no order of events. */
async function untilIdle(): Promise<void> {
  do await new Promise((resolve) => setImmediate(resolve));
  while (process.getActiveResourcesInfo().some((kind) => /^(?:FSReq|CloseReq|FileHandleClose)/.test(kind)));
}

export async function pass(seconds: number): Promise<void> {
  for (let passed = 0; passed < seconds * 1000; passed += STEP_MS) {
    await untilIdle();
    vi.advanceTimersByTime(STEP_MS);
  }
  await untilIdle();
}

/** Lets time pass until the work is done. */
export async function finish<Value>(work: Promise<Value>): Promise<Value> {
  let isDone = false;
  const done = work.finally(() => (isDone = true));
  done.catch(() => {});
  await untilIdle();
  for (const deadline = Date.now() + PATIENCE_MS; !isDone; await pass(STEP_MS / 1000))
    if (Date.now() > deadline) throw new Error('it did not finish in ten minutes');
  return done;
}
