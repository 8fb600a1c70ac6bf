import type { TimedAnswer } from './allocation-history';
import type { ActiveJob, ActiveJobs } from './evidence';

export function indexActiveJobs(jobs: readonly ActiveJob[]): ActiveJobs {
  const byUser = new Map<string, ActiveJob[]>();
  const pending = new Set<string>();
  for (const job of jobs) {
    for (const key of new Set([job.user, String(job.uid ?? job.user)])) {
      const known = byUser.get(key);
      if (known) known.push(job);
      else byUser.set(key, [job]);
    }
    if (!job.live) for (const name of [job.id, ...job.aliases]) pending.add(name);
  }
  return { byUser, pending };
}

export function activeJobsIn({ answer, requestedAt }: TimedAnswer): ActiveJobs {
  const active = answer.jobs.filter(({ phase }) => phase !== 'ended');
  return indexActiveJobs(
    active.map(({ id, aliases, user, uid, phase, submittedAt, startedAt }) => {
      const at = submittedAt ?? startedAt;
      const since = at === null ? null : requestedAt - (answer.now - at);
      return { id, aliases, user, uid, live: phase === 'live', submittedAt: since };
    }),
  );
}
