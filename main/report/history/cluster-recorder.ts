import { groupBy } from '../../../shared/group-by';
import type { Clock } from '../../base/clock';
import { mapInTurns } from '../../base/waiting';
import type { Fleet } from '../../fleet/fleet';
import { measureLiveJobs } from '../views/dashboard-cluster';
import { answeringSchedulers, fleetUsage } from '../views/job-usage';
import { Batch } from './batch';
import { fleetSamples } from './fleet-samples';
import { JobRecorder } from './job-recorder';
import { RecentSamples } from './recent-samples';
import { StartUp } from './start-up';
import { floorTo } from './store/tiers';
import { startOfSpan, Track } from './track';

/** A tick walks every container of the fleet, so it is rarer while no chart would show the difference. */
const UNWATCHED_TICK_MS = 5000;
const TRACKS = 10;

/** Averages the figures of the cluster, its queues, jobs and users, until the rows are taken. */
export class ClusterRecorder {
  readonly recent = new RecentSamples();
  private readonly batch = new Batch();
  /** A series stays with one of them, and each is brought up to date in a turn of its own. */
  private readonly tracks = Array.from(
    { length: TRACKS },
    () => new Track((kind, row) => this.batch.addRow(kind, row)),
  );
  private readonly jobs: JobRecorder;
  private readonly startUp = new StartUp();
  private tickedAt: number;

  constructor(
    private readonly fleet: Fleet,
    private readonly clock: Clock,
  ) {
    this.tickedAt = Math.round(clock.now());
    this.jobs = new JobRecorder(fleet, (spell) => this.batch.addJob(spell));
  }

  async tick(): Promise<void> {
    const now = Math.round(this.clock.now());
    const isDue = floorTo(now, UNWATCHED_TICK_MS) !== floorTo(this.tickedAt, UNWATCHED_TICK_MS);
    if (!isDue && !this.recent.wantsEverySecond(now)) return;
    const from = startOfSpan(this.tickedAt, now, this.fleet.intervalMs);
    this.tickedAt = now;
    const usage = await fleetUsage(this.fleet);
    const liveJobs = await measureLiveJobs(usage, answeringSchedulers(this.fleet));
    const sums = fleetSamples(this.fleet, usage, liveJobs, (id) => this.recent.isAttended('job', id));
    const samples = this.startUp.withoutPartialSums(this.fleet, sums, now);
    const allocations = await this.jobs.follow(liveJobs, from, now);
    const byTrack = groupBy(
      [...samples, ...allocations],
      ({ subject }) => (subject.charCodeAt(subject.length - 1) || 0) % TRACKS,
    );
    await mapInTurns([...this.tracks.entries()], ([index, track]) =>
      track.cover(from, now, byTrack.get(index) ?? []),
    );
    this.recent.add(from, now, samples);
  }

  /** The steps that are over; with `all`, also the one under way. */
  take(all: boolean): string {
    if (all) for (const track of this.tracks) track.flush();
    if (all) this.jobs.flush();
    return this.batch.take();
  }
}
