import { groupBy } from '../../../shared/group-by';
import type { Clock } from '../../base/clock';
import { mapInTurns } from '../../base/waiting';
import type { Fleet } from '../../fleet/fleet';
import { fleetUsage } from '../views/container-usage';
import { Batch } from './batch';
import { fleetSamples } from './fleet-samples';
import { RecentSamples } from './recent-samples';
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
  private tickedAt: number;

  constructor(
    private readonly fleet: Fleet,
    private readonly clock: Clock,
  ) {
    this.tickedAt = Math.round(clock.now());
  }

  async tick(): Promise<void> {
    const now = Math.round(this.clock.now());
    const isDue = floorTo(now, UNWATCHED_TICK_MS) !== floorTo(this.tickedAt, UNWATCHED_TICK_MS);
    if (!isDue && !this.recent.wantsEverySecond(now)) return;
    const from = startOfSpan(this.tickedAt, now, this.fleet.intervalMs);
    this.tickedAt = now;
    const usage = await fleetUsage(this.fleet);
    const samples = await fleetSamples(this.fleet, usage, (id) => this.recent.isAttended('job', id));
    const byTrack = groupBy(samples, ({ subject }) => (subject.charCodeAt(subject.length - 1) || 0) % TRACKS);
    await mapInTurns([...this.tracks.entries()], ([index, track]) =>
      track.cover(from, now, byTrack.get(index) ?? []),
    );
    this.recent.add(from, now, samples);
  }

  /** The steps that are over; with `all`, also the one under way. */
  take(all: boolean): string {
    if (all) for (const track of this.tracks) track.flush();
    return this.batch.take();
  }
}
