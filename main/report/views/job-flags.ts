import type { JobFlag } from '../../../shared/contract/dashboard';
import { type Job, stageOf } from '../../../shared/scheduler';
import type { MeasuredJob } from './job-usage';

const IDLE_AFTER_SECONDS = 300;
const IDLE_SHARE = 0.05;
/** Work on a GPU keeps about one core busy, however many it was granted. */
const IDLE_CORES_WITH_GPU = 0.25;
/** Rates are taken over short frames, so a job at its limit reads a little over now and then. */
const OVER_CORES_SHARE = 1.1;
const THROTTLED_SHARE = 0.05;
const SWAPPING_BYTES = 64 * 2 ** 20;

export function elapsedSecondsOf({ startedAt, endedAt, phase }: Job, now: number): number | null {
  const end = phase === 'live' ? now : endedAt;
  return startedAt === null || end === null ? null : Math.max(0, Math.round((end - startedAt) / 1000));
}

/** Idle both now and on average, and seen on all its nodes: a pause or a lost node is not idleness. */
function isIdle({ job, usage, usedCores }: MeasuredJob, elapsed: number): boolean {
  const { cores, gpus } = job.allocated;
  if (!cores || usedCores === null || elapsed < IDLE_AFTER_SECONDS) return false;
  const threshold = Math.min(cores * IDLE_SHARE, gpus ? IDLE_CORES_WITH_GPU : Infinity);
  const meanCores = (usage.cpuSeconds ?? 0) / elapsed;
  return usedCores < threshold && meanCores < threshold && usage.hosts.length >= job.nodes.length;
}

/** The gravest first. */
export function flagsOf(measured: MeasuredJob, now: number): JobFlag[] {
  const { job, usage, usedCores, usedBytes } = measured;
  if (job.phase !== 'live') return [];
  const elapsed = elapsedSecondsOf(job, now) ?? 0;
  const checks: [JobFlag, boolean][] = [
    ['oom-kills', (usage.oomKills ?? 0) > 0],
    ['over-time', elapsed > (job.timeLimitSeconds || Infinity)],
    ['over-cores', (usedCores ?? 0) > (job.allocated.cores || Infinity) * OVER_CORES_SHARE],
    ['over-memory', (usedBytes ?? 0) > (job.allocated.memoryBytes || Infinity)],
    ['idle', stageOf(job) === 'running' && isIdle(measured, elapsed)],
    ['throttled', usage.mostThrottledSeconds > Math.max(1, elapsed * THROTTLED_SHARE)],
    ['swapping', usage.mostSwapBytes > SWAPPING_BYTES],
  ];
  return checks.filter(([, holds]) => holds).map(([flag]) => flag);
}
