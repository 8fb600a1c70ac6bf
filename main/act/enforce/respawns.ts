import type { Respawn } from '../../../shared/contract/enforcement';
import { plural } from '../../../shared/format';
import { memoised } from '../../base/memoise';
import type { FleetNode } from '../../fleet/fleet';
import { originOf } from '../../rules/process-origin';
import type { ProcessTree } from '../../fleet/trees/rogue-trees';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import { subjectOf } from '../reap/audit-entries';
import type { Actions } from './actions';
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
  constructor(private readonly actions: Actions) {}

  recent(): Respawn[] {
    const { fleet, clock, machines } = this.actions.context;
    const oldest = clock.now() - fleet.policy.enforcement.respawn.within;
    const isHere = memoised((cluster: string) => machines.isPartOf(cluster, fleet));
    return this.actions.state
      .everywhere('reaped')
      .flatMap(({ cluster, value: { at, respawn } }) =>
        respawn && at >= oldest && isHere(cluster) ? [respawn] : [],
      );
  }

  /** Gives a look-up of how often a tree's command was reaped before, if that is too often to go on. */
  tooOften(): (candidate: Candidate) => number | null {
    const history = this.actions.state.all('reaped');
    return (candidate) => {
      const times = history.size === 0 ? 0 : this.roundsOf(candidate, history).times;
      return times >= this.actions.context.fleet.policy.enforcement.respawn.limit ? times : null;
    };
  }

  /** Call once for each tree that a rule takes, or would but for its returns. Reports those that came back. */
  note(candidates: readonly Candidate[]): void {
    const { state, context } = this.actions;
    const { limit } = context.fleet.policy.enforcement.respawn;
    const now = context.clock.now();
    const history = state.all('reaped');
    const changed = new Map<string, ReapedCommand>();
    for (const candidate of candidates) {
      const { snapshot, tree } = candidate;
      const { bootId } = snapshot.facts;
      const known = history.get(keyOf(candidate));
      const { uptimes, times } = this.roundsOf(candidate, history);
      const born = tree.root.startSeconds;
      const leftAlone = times >= limit;
      const respawn = times > 0 ? this.report(candidate, times, leftAlone) : (known?.respawn ?? null);
      const isNewRound = !leftAlone && (uptimes.at(-1) ?? -1) <= born;
      const rounds = isNewRound ? [...uptimes, snapshot.uptimeSeconds].slice(-KEPT_REAPS) : uptimes;
      changed.set(keyOf(candidate), { bootId, uptimes: rounds, at: now, respawn });
    }
    state.take(
      'reaped',
      state.everywhere('reaped').filter(({ value }) => now - value.at > KEPT_MS),
    );
    state.put('reaped', [...changed]);
  }

  private roundsOf(
    candidate: Candidate,
    history: ReadonlyMap<string, ReapedCommand>,
  ): { uptimes: number[]; times: number } {
    const { within } = this.actions.context.fleet.policy.enforcement.respawn;
    const known = history.get(keyOf(candidate));
    const uptimes = known?.bootId === candidate.snapshot.facts.bootId ? known.uptimes : [];
    const born = candidate.tree.root.startSeconds;
    // Several reaps between two births are one round.
    return {
      uptimes,
      times: uptimes.filter((uptime) => uptime <= born && uptime >= born - within / 1000).length,
    };
  }

  private report({ node, snapshot, tree }: Candidate, times: number, leftAlone: boolean): Respawn {
    const root = node.view(tree.root);
    const restartedBy = restarterOf(tree.root, snapshot);
    const respawn = { host: root.host, user: tree.user, args: tree.command, times, restartedBy };
    const message =
      `${tree.command} of ${tree.user} is back on ${root.host} after ${plural(times, 'reap')}, ` +
      `restarted by ${restartedBy}${leftAlone ? '; it is left alone' : ''}`;
    this.actions.record('policy', 'notice', 'respawn', [{ ...subjectOf(root.id, root), detail: message }]);
    this.actions.announce({ event: 'respawn', message, ...respawn, leftAlone });
    return respawn;
  }
}
