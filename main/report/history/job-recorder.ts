import { accountOf, type Job, stageOf } from '../../../shared/scheduler';
import { mapInTurns } from '../../base/waiting';
import type { Fleet } from '../../fleet/fleet';
import { lastBusyOf } from '../views/job-flags';
import {
  allJobs,
  answeringSchedulers,
  areCoresIdle,
  areGpusIdle,
  isWhollySeen,
  type MeasuredJob,
} from '../views/job-usage';
import { type JobSpell, UNLISTED } from './store/jobs';
import type { Sample } from './track';

interface Followed {
  job: Job;
  /** Since it was last saved. */
  spell: JobSpell;
  /** 2 with a container, 1 with only processes, 0 with neither. */
  presence: number;
  /** When that last fell, unless it has risen since. */
  emptiedAt: number | null;
}

const SAVE_EVERY_MS = 60_000;
const NOTHING_YET = {
  watchedSeconds: 0,
  allocatedCoreSeconds: 0,
  usedCoreSeconds: 0,
  gpuWatchedSeconds: 0,
  usedGpuSeconds: 0,
};

const keyOf = ({ scheduler, id, startedAt }: Job): string => `${scheduler} ${id} ${startedAt}`;

function spellOf(fleet: Fleet, job: Job, at: number): JobSpell {
  const { id, scheduler, name, user, queue, state, allocated, nodes } = job;
  return {
    id,
    scheduler,
    name,
    user,
    queue,
    state,
    ...allocated,
    ...NOTHING_YET,
    account: accountOf(job),
    hosts: fleet.schedulers.hostsOf(job).join(' '),
    nodeCount: nodes.length,
    startedAt: job.startedAt ?? 0,
    endedAt: job.phase === 'ended' ? (job.endedAt ?? at) : null,
    peakBytes: null,
    oomKills: null,
    from: at,
    lastSeenAt: at,
  };
}

/** They may have ended before any console recorded. */
export function listedAsEnded(fleet: Fleet, now: number): JobSpell[] {
  return allJobs(fleet).flatMap((job) => (job.phase === 'ended' ? spellOf(fleet, job, now) : []));
}

function greatest(a: number | null, b: number | null): number | null {
  return a === null || b === null ? (a ?? b) : Math.max(a, b);
}

/** Adds up what each job uses against what it holds, for the time in which all of it is in sight. */
export class JobRecorder {
  private readonly followed = new Map<string, Followed>();
  /** The state in which each job that is listed as ended was saved. */
  private ended = new Map<string, string>();

  constructor(
    private readonly fleet: Fleet,
    private readonly save: (spell: JobSpell) => void,
  ) {}

  /** Gives the allocations of each user and account from `from` until `now`. */
  async follow(liveJobs: readonly MeasuredJob[], from: number, now: number): Promise<Sample[]> {
    const schedulers = answeringSchedulers(this.fleet);
    const askedAt = new Map(schedulers.map(({ status }) => [status.kind, status.askedAt ?? 0]));
    const samples = new Map<string, Sample>();
    const live = new Set<Followed>();
    await mapInTurns(liveJobs, (measured) => {
      const followed = this.note(measured, from, now);
      live.add(followed);
      // A job that has just ended looks idle until the scheduler is asked again.
      const mayHaveEnded = (followed.emptiedAt ?? -1) > (askedAt.get(measured.job.scheduler) ?? 0);
      if (stageOf(measured.job) === 'running' && isWhollySeen(measured) && !mayHaveEnded) {
        addUse(followed.spell, measured, (now - from) / 1000);
        addAllocation(samples, measured);
      }
      if (Math.abs(now - followed.spell.from) >= SAVE_EVERY_MS) this.saveSpell(followed);
    });

    const endedJobs = schedulers.flatMap(({ jobs }) => jobs.filter(({ phase }) => phase === 'ended'));
    const ended = new Map(endedJobs.map((job) => [keyOf(job), job.state]));
    const whole = schedulers.flatMap(({ status }) => (status.state === 'complete' ? status.kind : []));
    for (const [key, followed] of this.followed) {
      if (live.has(followed)) continue;
      // Absence ends a job only in an answer that hides nothing.
      const end = whole.includes(followed.job.scheduler) && {
        state: UNLISTED,
        endedAt: followed.spell.lastSeenAt,
      };
      this.save({ ...followed.spell, ...end });
      this.followed.delete(key);
      lastBusyOf(this.fleet).delete(followed.job.id);
    }
    for (const job of endedJobs)
      if (this.ended.get(keyOf(job)) !== job.state) this.save(spellOf(this.fleet, job, now));
    this.ended = ended;
    return [...samples.values()];
  }

  flush(): void {
    for (const followed of this.followed.values()) this.saveSpell(followed);
  }

  private note(measured: MeasuredJob, from: number, now: number): Followed {
    const { job, usage, usedCores, usedGpus, hasContainers } = measured;
    const key = keyOf(job);
    const followed = this.followed.get(key) ?? {
      job,
      spell: spellOf(this.fleet, job, from),
      presence: 0,
      emptiedAt: null,
    };
    // This tells the file that a job which an earlier console followed is still running.
    if (!this.followed.has(key)) this.save({ ...followed.spell });
    this.followed.set(key, followed);
    const { spell } = followed;
    followed.job = job;
    const presence = hasContainers ? 2 : Number(Boolean(usage.memoryBytes));
    if (presence !== followed.presence) followed.emptiedAt = presence < followed.presence ? now : null;
    followed.presence = presence;
    spell.lastSeenAt = now;
    spell.peakBytes = greatest(spell.peakBytes, usage.peakBytes && Math.round(usage.peakBytes));
    spell.oomKills = greatest(spell.oomKills, usage.oomKills);
    const lastBusy = lastBusyOf(this.fleet).get(job.id) ?? {};
    if (usedCores !== null && !areCoresIdle(job.allocated, usedCores)) lastBusy.coresAt = now;
    if (usedGpus !== null && !areGpusIdle(job.allocated, usedGpus)) lastBusy.gpusAt = now;
    lastBusyOf(this.fleet).set(job.id, lastBusy);
    return followed;
  }

  private saveSpell(followed: Followed): void {
    this.save(followed.spell);
    followed.spell = spellOf(this.fleet, followed.job, followed.spell.lastSeenAt);
  }
}

function addUse(spell: JobSpell, { job, usedCores, usedGpus }: MeasuredJob, seconds: number): void {
  spell.watchedSeconds += seconds;
  spell.allocatedCoreSeconds += (job.allocated.cores ?? 0) * seconds;
  spell.usedCoreSeconds += (usedCores ?? 0) * seconds;
  if (usedGpus === null) return;
  spell.gpuWatchedSeconds += seconds;
  spell.usedGpuSeconds += usedGpus * seconds;
}

/** One job's excess does not make up for what another leaves unused. */
function addAllocation(
  samples: Map<string, Sample>,
  { job, usedCores, usedBytes, usedGpus }: MeasuredJob,
): void {
  const [subject, part] = [job.user, accountOf(job) ?? ''];
  const sample = samples.get(`${subject}\0${part}`) ?? { kind: 'allocation', subject, part, figures: {} };
  samples.set(`${subject}\0${part}`, sample);
  const add = (unit: string, granted: number | null, used: number | null): void => {
    const { figures } = sample;
    const allocated = used === null ? 0 : (granted ?? 0);
    figures[`allocated${unit}`] = (figures[`allocated${unit}`] ?? 0) + allocated;
    figures[`unused${unit}`] = (figures[`unused${unit}`] ?? 0) + Math.max(0, allocated - (used ?? 0));
  };
  add('Cores', job.allocated.cores, usedCores);
  add('Bytes', job.allocated.memoryBytes, usedBytes);
  add('Gpus', job.allocated.gpus, usedGpus);
}
