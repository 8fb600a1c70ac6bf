import { expect } from 'vitest';
import type { ProcessView } from '../../../shared/process';
import type { WatchedLab } from './watch-lab';

export const PATIENTLY = { timeout: 60_000, interval: 100 };

/** Waits until the console's view of a process has these fields. */
export async function expectView(watched: WatchedLab, host: string, pid: number, view: Partial<ProcessView>) {
  await expect.poll(() => watched.viewOf(host, pid), PATIENTLY).toMatchObject(view);
}

export function statusOf({ fleet }: WatchedLab) {
  return fleet.schedulers.views()[0]?.status;
}
