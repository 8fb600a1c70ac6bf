import { MOST_NODES_IN_DETAIL, type SeriesKind } from '../../../shared/series';
import { oncePerObject } from '../../base/memoise';
import { type LocalFleet, type LocalNode, nodeQuery, shardQuery } from '../../fleet/shard-query';
import { rogueTreesOf } from '../../fleet/trees/rogue-trees';
import { Batch, spansOfRows } from './batch';
import { busiestSamples, containerSamples, nodeSample, rogueSample } from './node-samples';
import type { Span } from './read-series';
import { RogueLives } from './rogue-lives';
import { FINEST_STEP_MS, floorTo } from './store/tiers';
import { startOfSpan, Track } from './track';

interface NodeRecord {
  track: Track;
  lives: RogueLives;
  /** Wall clock. */
  coveredUntil: number | null;
  frameAt: number | null;
}

/** Averages what a shard's nodes show, in the shard, until the rows are taken. */
export class NodeRecorder {
  private readonly batch = new Batch();
  private readonly nodes = new Map<LocalNode, NodeRecord>();

  constructor(private readonly fleet: LocalFleet) {}

  /** A node's figures are means since its previous frame, so they cover that time. */
  noteFrame(node: LocalNode): void {
    const { snapshot } = node;
    const record = this.recordOf(node);
    if (snapshot === null || node.state !== 'live' || snapshot.receivedAt === record.frameAt) return;
    record.frameAt = snapshot.receivedAt;
    const now = this.now();
    const trees = rogueTreesOf(node);
    for (const life of record.lives.follow(node, snapshot, trees, now)) this.batch.addLife(life);
    const from = this.advance(record, now);
    const inDetail = this.fleet.nodeCount <= MOST_NODES_IN_DETAIL || trees.length > 0 || node.isAttended();
    const samples = [
      nodeSample(node),
      ...(inDetail ? containerSamples(node) : []),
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

  forget(node: LocalNode): void {
    this.nodes.get(node)?.track.flush();
    this.nodes.delete(node);
  }

  /** The steps that are over; with `all`, also the one under way. */
  take(all: boolean): string {
    const now = this.now();
    for (const node of this.fleet.nodes.values()) {
      if (node.state !== 'stale' && node.state !== 'offline') continue;
      const record = this.recordOf(node);
      record.track.cover(this.advance(record, now), now, [nodeSample(node)]);
    }
    if (all) for (const { track } of this.nodes.values()) track.flush();
    return this.batch.take();
  }

  /** What a node's series has that has not been taken yet. */
  untaken(node: LocalNode, kind: SeriesKind): Span[] {
    const record = this.nodes.get(node);
    if (!record) return [];
    const rows = [...this.batch.rowsOf(kind, node.host.name), ...record.track.openRows(kind)];
    return spansOfRows(kind, rows, record.coveredUntil ?? 0);
  }

  private now(): number {
    return Math.round(this.fleet.clock.now());
  }

  private advance(record: NodeRecord, now: number): number {
    const from = startOfSpan(record.coveredUntil, now, this.fleet.intervalMs);
    record.coveredUntil = now;
    return from;
  }

  private recordOf(node: LocalNode): NodeRecord {
    let record = this.nodes.get(node);
    if (!record) {
      const track = new Track((kind, row) => this.batch.addRow(kind, row));
      this.nodes.set(node, (record = { track, lives: new RogueLives(), coveredUntil: null, frameAt: null }));
    }
    return record;
  }
}

const recorderOf = oncePerObject((fleet: LocalFleet) => {
  const recorder = new NodeRecorder(fleet);
  fleet.events
    .on('judged', (node) => recorder.noteFrame(node))
    .on('removed', (node) => recorder.forget(node));
  return recorder;
});

/** The first call starts the recording, also in a shard that was restarted. */
export const takeHistoryQuery = shardQuery('takeHistory', (fleet, { all }: { all: boolean }) =>
  recorderOf(fleet).take(all),
);

export const untakenHistoryQuery = nodeQuery('untakenHistory', (node, kind: SeriesKind, fleet) =>
  recorderOf(fleet).untaken(node, kind),
);
