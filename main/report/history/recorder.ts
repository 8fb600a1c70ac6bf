import { MOST_NODES_IN_DETAIL, SERIES_METRICS } from '../../../shared/series';
import type { Clock } from '../../base/clock';
import type { Fleet, FleetNode } from '../../fleet/fleet';
import { rogueTreesOf } from '../../fleet/trees/rogue-trees';
import { Batch } from './batch';
import { fleetSamples } from './fleet-samples';
import { busiestSamples, containerSamples, nodeSample, rogueSample } from './node-samples';
import type { SeriesQuery, Span } from './read-series';
import { RecentSamples } from './recent-samples';
import { RogueLives } from './rogue-lives';
import type { HistoryFile } from './store/history-file';
import { FINEST_STEP_MS, floorTo } from './store/tiers';
import { Track } from './track';

interface NodeRecord {
  track: Track;
  lives: RogueLives;
  /** Wall clock. */
  coveredUntil: number | null;
  frameAt: number | null;
}

/** A tick walks every container of the fleet, so it is rarer while no chart would show the difference. */
const UNWATCHED_TICK_MS = 5000;

/** Averages what the fleet shows in memory, until it is told to write. */
export class Recorder {
  readonly recent = new RecentSamples();
  private readonly batch = new Batch();
  private readonly nodes = new Map<FleetNode, NodeRecord>();
  private readonly fleetTrack = this.newTrack();
  private tickedAt: number;
  /** A longer silence, or a clock that jumps, leaves a gap. */
  private readonly longestSpanMs: number;

  constructor(
    private readonly fleet: Fleet,
    private readonly clock: Clock,
  ) {
    this.tickedAt = this.now();
    this.longestSpanMs = Math.max(60_000, 3 * fleet.intervalMs);
  }

  /** A node's figures are means since its previous frame, so they cover that time. */
  noteFrame(node: FleetNode): void {
    const { snapshot } = node;
    const record = this.recordOf(node);
    if (snapshot === null || node.state !== 'live' || snapshot.receivedAt === record.frameAt) return;
    record.frameAt = snapshot.receivedAt;
    const now = this.now();
    const trees = rogueTreesOf(node);
    for (const life of record.lives.follow(node, snapshot, trees, now, this.isInDoubt))
      this.batch.addLife(life);

    const from = this.advance(record, now);
    const inDetail = this.fleet.nodes.size <= MOST_NODES_IN_DETAIL || trees.length > 0 || node.isAttended();
    const samples = [
      nodeSample(this.fleet, node),
      ...(inDetail ? containerSamples(node.host.name, snapshot) : []),
      ...trees.map((tree) => rogueSample(node, tree)),
    ];
    // Finding the busiest reads every process, so only a step's last frame does it.
    const stepStart = Math.max(from, floorTo(now, FINEST_STEP_MS));
    if (from < stepStart)
      record.track.cover(
        from,
        stepStart,
        inDetail ? [...samples, ...busiestSamples(node, snapshot)] : samples,
      );
    record.track.cover(stepStart, now, samples);
  }

  forget(node: FleetNode): void {
    this.nodes.get(node)?.track.flush();
    this.nodes.delete(node);
  }

  /** Samples the cluster, its queues, jobs and users, and the nodes that send no frames. */
  tick(): void {
    const now = this.now();
    const isDue = floorTo(now, UNWATCHED_TICK_MS) !== floorTo(this.tickedAt, UNWATCHED_TICK_MS);
    if (!isDue && !this.recent.wantsEverySecond(now)) return;
    const from = this.startOfSpan(this.tickedAt, now);
    this.tickedAt = now;
    const samples = fleetSamples(this.fleet, ({ id }) => this.recent.isAttended('job', id));
    this.fleetTrack.cover(from, now, samples);
    this.recent.add(from, now, samples);
    for (const node of this.fleet.nodes.values()) {
      if (node.state !== 'stale' && node.state !== 'offline') continue;
      const record = this.recordOf(node);
      record.track.cover(this.advance(record, now), now, [nodeSample(this.fleet, node)]);
    }
  }

  /** What a node's series has that the file does not have yet. */
  unwritten({ kind, subject = '' }: SeriesQuery): Span[] {
    const node = kind === 'node' || kind === 'container' ? this.fleet.nodes.get(subject) : undefined;
    const record = node && this.nodes.get(node);
    if (!record) return [];
    return [...this.batch.rowsOf(kind, subject), ...record.track.openRows(kind)].map(
      ([at, , part, covered, ...values]) => ({
        subject,
        part,
        figures: Object.fromEntries(
          SERIES_METRICS[kind].map((metric, index) => [metric, values[index] as number | null]),
        ),
        from: at,
        to: Math.min(at + FINEST_STEP_MS, record.coveredUntil ?? at),
        weight: covered / FINEST_STEP_MS,
      }),
    );
  }

  /** Writes the steps that are over; with `all`, also the one under way. */
  write(file: HistoryFile, { all = false } = {}): void {
    if (all) for (const { track } of [{ track: this.fleetTrack }, ...this.nodes.values()]) track.flush();
    const now = this.now();
    this.batch.writeTo(file, now, now - this.longestSpanMs - 2 * FINEST_STEP_MS);
  }

  private readonly isInDoubt = (id: string): boolean => {
    const found = this.fleet.find(id);
    return found?.node.judgements.get(found.process)?.verdict === 'unknown';
  };

  private now(): number {
    return Math.round(this.clock.now());
  }

  private startOfSpan(last: number | null, now: number): number {
    return last !== null && last <= now && now - last <= this.longestSpanMs ? last : now;
  }

  private advance(record: NodeRecord, now: number): number {
    const from = this.startOfSpan(record.coveredUntil, now);
    record.coveredUntil = now;
    return from;
  }

  private newTrack(): Track {
    return new Track((kind, row) => this.batch.addRow(kind, row));
  }

  private recordOf(node: FleetNode): NodeRecord {
    const record = this.nodes.get(node) ?? {
      track: this.newTrack(),
      lives: new RogueLives(),
      coveredUntil: null,
      frameAt: null,
    };
    this.nodes.set(node, record);
    return record;
  }
}
