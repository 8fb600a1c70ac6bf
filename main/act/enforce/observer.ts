import type { NodeState } from '../../../shared/node';
import type { ClusterContext } from '../../cluster/context';
import type { FleetNode } from '../../fleet/fleet';
import { mention, type Announce } from './events';
import type { RogueTracker } from './rogue-tracker';

/** Turns what happens in the fleet into events, for as long as the fleet lasts. */
export function observeFleet(
  { fleet, clock, cluster }: ClusterContext,
  tracker: RogueTracker,
  announce: Announce,
  onTurn: (node: FleetNode, user: string) => void,
): void {
  fleet.events.on('judged', (node) => {
    const changes = tracker.update(node, clock.monotonic());
    if (!changes) return;
    for (const user of changes.turned) onTurn(node, user);
    for (const process of changes.appeared) {
      const message = `${mention(process)} of ${process.user} on ${process.host} is rogue: ${process.explanation}`;
      announce({ event: 'rogue', message, process });
    }
    for (const id of changes.cleared)
      announce({ event: 'cleared', message: `${id} is no longer a rogue`, id });
  });

  // Each retry of an offline node passes through `connecting`, which is no news.
  const nodeStates = new WeakMap<FleetNode, NodeState>();
  fleet.events.on('state', (node) => {
    const { state, host, failure } = node;
    if (state === 'connecting' || state === nodeStates.get(node)) return;
    nodeStates.set(node, state);
    const error = failure?.message ?? null;
    const message = `${host.name} is ${state}${error === null ? '' : `: ${error}`}`;
    announce({ event: 'node', message, host: host.name, state, error });
  });
  fleet.events.on('removed', (node) => tracker.forget(node));

  const schedulerStates = new Map<string, string>();
  fleet.events.on('schedulerAnswer', () => {
    for (const { status } of fleet.schedulers.views()) {
      const { kind, label, state, cause } = status;
      if (state === (schedulerStates.get(label) ?? 'pending')) continue;
      schedulerStates.set(label, state);
      const message = `The answer of ${label} is ${state}${cause === null ? '' : `: ${cause}`}`;
      announce({ event: 'scheduler', message, kind, state, cause });
    }
  });

  fleet.events.on('policy', () => {
    const message = `The policy was read again; automatic action: ${fleet.policy.enforcement.mode}`;
    announce({ event: 'policy', message, file: cluster.policyFile });
  });
}
