import type { OutsideJob } from './contract/rogues';
import { formatBytes, formatPercent, plural } from './format';
import { placeOf } from './in-cluster';

/** "u2001 holds 408 MiB and 98% CPU on n01, outside the limits of job 42 (python fit.py)" */
export function describeOutsideJob(work: OutsideJob): string {
  const { cpuPercent, rssBytes, gpus } = work.holdings;
  const held = `${gpus > 0 ? `${plural(gpus, 'GPU')}, ` : ''}${formatBytes(rssBytes)} and ${formatPercent(cpuPercent)} CPU`;
  return `${work.user} holds ${held} on ${placeOf(work)}, outside the limits of job ${work.job} (${work.command})`;
}
