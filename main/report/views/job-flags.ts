import type { JobFlag } from '../../../shared/contract/dashboard';
import { type Job, stageOf } from '../../../shared/scheduler';
import { oncePerObject } from '../../base/memoise';
import type { Fleet } from '../../fleet/fleet';
import { areCoresIdle, areGpusIdle, isWhollySeen, type MeasuredJob } from './job-usage';

const IDLE_AFTER_SECONDS = 300;
/** Rates are taken over short frames, so a job at its limit reads a little over now and then. */
const OVER_CORES_SHARE = 1.1;
const THROTTLED_SHARE = 0.05;
const SWAPPING_BYTES = 64 * 2 ** 20;

export function elapsedSecondsOf({ startedAt, endedAt, phase }: Job, now: number): number | null {
  const end = phase === 'live' ? now : endedAt;
  return startedAt === null || end === null ? null : Math.max(0, Math.round((end - startedAt) / 1000));
}

/** When a recorder last saw each running job at work. A job's counters start again with each step that it runs. */
export const lastBusyOf = oncePerObject((_: Fleet) => new Map<string, LastBusy>());

export interface LastBusy {
  coresAt?: number;
  gpusAt?: number;
}

/** Idle both now and on average. */
function isIdle({ job, usage, usedCores }: MeasuredJob, elapsed: number): boolean {
  return [usedCores, (usage.cpuSeconds ?? 0) / elapsed].every((cores) => areCoresIdle(job.allocated, cores));
}

/** The gravest first. */
export function flagsOf(measured: MeasuredJob, now: number, { coresAt, gpusAt }: LastBusy = {}): JobFlag[] {
  const { job, usage, usedCores, usedBytes } = measured;
  if (job.phase !== 'live') return [];
  const elapsed = elapsedSecondsOf(job, now) ?? 0;
  // A pause or a lost node is not idleness.
  const isQuietSince = (busyAt = -Infinity): boolean =>
    stageOf(job) === 'running' &&
    isWhollySeen(measured) &&
    Math.min(elapsed, (now - busyAt) / 1000) >= IDLE_AFTER_SECONDS;
  const checks: [JobFlag, boolean][] = [
    ['oom-kills', (usage.oomKills ?? 0) > 0],
    ['over-time', elapsed > (job.timeLimitSeconds || Infinity)],
    ['over-cores', (usedCores ?? 0) > (job.allocated.cores || Infinity) * OVER_CORES_SHARE],
    ['over-memory', (usedBytes ?? 0) > (job.allocated.memoryBytes || Infinity)],
    ['idle-gpus', isQuietSince(gpusAt) && areGpusIdle(job.allocated, measured.usedGpus)],
    ['idle', isQuietSince(coresAt) && isIdle(measured, elapsed)],
    ['throttled', usage.mostThrottledSeconds > Math.max(1, elapsed * THROTTLED_SHARE)],
    ['swapping', usage.mostSwapBytes > SWAPPING_BYTES],
  ];
  return checks.filter(([, holds]) => holds).map(([flag]) => flag);
}
