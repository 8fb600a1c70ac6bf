import type { Respawn } from '../../shared/contract/enforcement';
import { plural } from '../../shared/format';
import type { FleetNode } from '../fleet/fleet';
import type { NodeSnapshot, Process } from '../model/snapshot';
import { subjectOf } from '../reap/audit-entries';
import { originOf } from '../views/process-origin';
import type { ProcessTree } from '../views/rogue-trees';
import type { Desk } from './desk';
import { mention } from './events';
import type { ReapedCommand } from './state';

export interface Candidate {
  node: FleetNode;
  snapshot: NodeSnapshot;
  tree: ProcessTree;
}

const KEPT_MS = 30 * 86_400_000;
const KEPT_REAPS = 1000;

function keyOf({ node, tree }: Candidate): string {
  return JSON.stringify([node.host.name, tree.user, tree.command]);
}

function restarterOf(root: Process, snapshot: NodeSnapshot): string {
  const origin = originOf(root, snapshot);
  if (origin?.kind === 'cron' || origin?.kind === 'user-unit') return origin.label;
  const parent = snapshot.processes.get(root.ppid);
  if (parent && parent.pid !== 1) return `its parent ${mention(parent)}`;
  return origin && origin.kind !== 'detached' ? origin.label : 'something that left no trace';
}

/** Notices a command that comes back after it is reaped. Times are the node's uptime. */
export class Respawns {
  constructor(private readonly desk: Desk) {}

  recent(): Respawn[] {
    const { fleet, clock } = this.desk.context;
    const oldest = clock.now() - fleet.policy.enforcement.respawn.within;
    return [...this.desk.state.all('reaped').values()].flatMap(({ at, respawn }) =>
      respawn && at >= oldest ? [respawn] : [],
    );
  }

  /** Call once for each tree, before it is acted on. Reports those that came back, and gives those to act on. */
  screen<Item extends Candidate>(candidates: readonly Item[]): Item[] {
    const { state, context } = this.desk;
    const { limit, within } = context.fleet.policy.enforcement.respawn;
    const now = context.clock.now();
    const history = state.all('reaped');
    const changed = new Map<string, ReapedCommand>();
    const wanted = candidates.filter((candidate) => {
      const { snapshot, tree } = candidate;
      const { bootId } = snapshot.facts;
      const known = history.get(keyOf(candidate));
      const uptimes = known?.bootId === bootId ? known.uptimes : [];
      const born = tree.root.startSeconds;
      // Several reaps between two births are one round of the fight.
      const times = uptimes.filter((uptime) => uptime <= born && uptime >= born - within / 1000).length;
      const leftAlone = times >= limit;
      const respawn = times > 0 ? this.report(candidate, times, leftAlone) : (known?.respawn ?? null);
      const isNewRound = !leftAlone && (uptimes.at(-1) ?? -1) <= born;
      const rounds = isNewRound ? [...uptimes, snapshot.uptimeSeconds].slice(-KEPT_REAPS) : uptimes;
      changed.set(keyOf(candidate), { bootId, uptimes: rounds, at: now, respawn });
      return !leftAlone;
    });
    state.take(
      'reaped',
      [...history].flatMap(([key, { at }]) => (now - at > KEPT_MS ? [key] : [])),
    );
    state.put('reaped', [...changed]);
    return wanted;
  }

  private report({ node, snapshot, tree }: Candidate, times: number, leftAlone: boolean): Respawn {
    const root = node.view(tree.root);
    const restartedBy = restarterOf(tree.root, snapshot);
    const respawn = { host: root.host, user: tree.user, args: tree.command, times, restartedBy };
    const message =
      `${tree.command} of ${tree.user} is back on ${root.host} after ${plural(times, 'reap')}, ` +
      `restarted by ${restartedBy}${leftAlone ? '; it is left alone' : ''}`;
    this.desk.record('policy', 'notice', 'respawn', [{ ...subjectOf(root.id, root), detail: message }]);
    this.desk.announce({ event: 'respawn', message, ...respawn, leftAlone });
    return respawn;
  }
}
