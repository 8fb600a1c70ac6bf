import { setTimeout as sleep } from 'node:timers/promises';

/** Resolves with the first truthy result of `probe`. */
export async function waitFor<Value>(
  what: string,
  probe: () => Value | Promise<Value>,
  timeoutMs = 60_000,
): Promise<NonNullable<Value>> {
  const deadline = performance.now() + timeoutMs;
  for (let pause = 10; performance.now() < deadline; pause = Math.min(pause * 1.5, 200)) {
    const value = await probe();
    if (value) return value;
    await sleep(pause);
  }
  throw new Error(`Timed out waiting for ${what}`);
}
