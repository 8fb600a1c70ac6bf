import type { Judgement } from '../../../shared/verdict';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import type { Wanted } from '../fleet';
import type { FrameUpdate, LinkFacts } from '../shard/protocol';

const NOTHING: ReadonlyMap<never, never> = new Map<never, never>();
const NO_PIDS: ReadonlySet<number> = new Set();
export const NOTHING_WANTED: Wanted = { all: false, keys: [], sessions: [] };

/** One update of a node. It never changes; the next replaces it. */
export class PublishedFrame {
  readonly snapshot: NodeSnapshot;
  readonly judgements: ReadonlyMap<Process, Judgement>;
  readonly rogues: readonly Process[];

  constructor(
    readonly link: LinkFacts,
    readonly update: FrameUpdate,
  ) {
    const { excerpt } = update;
    this.snapshot = {
      facts: link.facts,
      privilege: link.privilege,
      initStartSeconds: link.initStartSeconds,
      frame: update.frame,
      requestedAt: update.requestedAt,
      receivedAt: update.receivedAt,
      sampledAt: update.sampledAt,
      uptimeSeconds: update.uptimeSeconds,
      newestStartTicks: update.newestStartTicks,
      usage: update.usage,
      processes: excerpt?.processes ?? NOTHING,
      ownPids: excerpt?.ownPids ?? NO_PIDS,
      otherConsoles: excerpt?.otherConsoles,
      containers: excerpt?.containers ?? NOTHING,
      userNames: excerpt?.userNames ?? NOTHING,
      groupNames: excerpt?.groupNames ?? NOTHING,
      listedNames: excerpt?.listedNames,
    };
    this.judgements = excerpt?.judgements ?? NOTHING;
    this.rogues = [...this.judgements].flatMap(([process, { verdict }]) =>
      verdict === 'rogue' ? [process] : [],
    );
  }

  shows({ all = false, keys = [], sessions = [] }: Partial<Wanted>): boolean {
    const shown = this.update.excerpt?.wanted ?? NOTHING_WANTED;
    if (shown.all || all) return shown.all;
    return includesAll(shown.keys, keys) && includesAll(shown.sessions, sessions);
  }
}

function includesAll(list: readonly string[], items: readonly string[]): boolean {
  if (items.length <= 1) return items.every((item) => list.includes(item));
  const set = new Set(list);
  return items.every((item) => set.has(item));
}
