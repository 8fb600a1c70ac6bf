import type { MapNode } from '../../../shared/contract/dashboard';
import type { NodeInThePast, PastProcess } from '../../../shared/contract/history';
import type { NodeState } from '../../../shared/node';
import { worstStall } from '../../../shared/node-health';
import { percentOf } from '../views/dashboard-sums';
import type { Sql } from './store/history-file';
import { livesById } from './store/lives';
import { selectSamples, type StoredSample } from './store/samples';
import { finestStepSince, stretchesOver, type Stretch } from './store/tiers';

const UNRECORDED = {
  state: 'connecting',
  drained: false,
  uncertain: false,
  cpuPercent: null,
  memoryPercent: null,
  rogues: null,
} as const;

/** The finest record that holds a moment. */
function stepAt(sql: Sql, at: number): Stretch | undefined {
  const [stretch] = stretchesOver(sql, { step: finestStepSince(sql, at), from: at, to: at + 1 });
  return stretch;
}

function mostly(share: number | null): boolean {
  return (share ?? 0) >= 0.5;
}

function stateOf({ stale, offline }: StoredSample<'node'>): NodeState {
  if (!mostly((stale ?? 0) + (offline ?? 0))) return 'live';
  return (stale ?? 0) > (offline ?? 0) ? 'stale' : 'offline';
}

function asItWas(sample: StoredSample<'node'>): Omit<MapNode, 'name' | 'rack' | 'partitions' | 'groups'> {
  return {
    state: stateOf(sample),
    drained: mostly(sample.drained),
    uncertain: mostly(sample.uncertain),
    cpuPercent: percentOf(sample.usedCores, sample.totalCores),
    memoryPercent: percentOf(sample.usedBytes, sample.totalBytes),
    stallPercent: worstStall(
      ...[sample.cpuStall, sample.memoryStall, sample.ioStall].map((share) => percentOf(share, 1)),
    ),
    // Upwards, so that a rogue that lived for part of the step still shows.
    rogues: sample.rogues === null ? null : Math.ceil(sample.rogues),
  };
}

/** Nodes keep the racks and groups that they have now; those that have left the inventory come last. */
export function mapAt(sql: Sql, at: number, present: MapNode[]): MapNode[] | null {
  const stretch = stepAt(sql, at);
  const samples = stretch ? selectSamples(sql, 'node', stretch) : [];
  if (samples.length === 0) return null;
  const nodes = new Map(present.map((node): [string, MapNode] => [node.name, { ...node, ...UNRECORDED }]));
  for (const sample of samples) {
    const place = nodes.get(sample.subject) ?? {
      name: sample.subject,
      rack: null,
      partitions: [],
      groups: [],
    };
    nodes.set(sample.subject, { ...place, ...asItWas(sample) });
  }
  return [...nodes.values()];
}

export function nodeAt(sql: Sql, host: string, at: number): NodeInThePast | null {
  const stretch = stepAt(sql, at);
  const [node] = stretch ? selectSamples(sql, 'node', stretch, host) : [];
  if (!stretch || !node || node.rogues === null) return null;
  const held = new Map(selectSamples(sql, 'rogue', stretch, host).map((sample) => [sample.part, sample]));
  const processes = selectSamples(sql, 'process', stretch, host) as (StoredSample<'process'> &
    Omit<PastProcess, 'pid'>)[];
  return {
    from: stretch.from,
    stepMs: stretch.step,
    uncertain: (node.uncertain ?? 0) > 0,
    rogues: livesById(sql, [...held.keys()]).map((life) => ({
      ...life,
      usedCores: held.get(life.id)?.usedCores ?? null,
      usedBytes: held.get(life.id)?.usedBytes ?? null,
    })),
    busiest: processes
      .map(({ part, user, args, verdict, usedCores, usedBytes }) => ({
        pid: Number.parseInt(part),
        user,
        args,
        verdict,
        usedCores,
        usedBytes,
      }))
      .sort((a, b) => (b.usedCores ?? 0) - (a.usedCores ?? 0)),
  };
}
