import type { Fleet, FleetNode } from '../../fleet/fleet';
import type { Machines } from './machines';

const RENEW_MS = 60_000;
const SOONEST_MS = 20;
/** A save looks at every node, so a large fleet waits longer. */
const MS_PER_NODE = 0.1;

/** Keeps a standing engine's machines written down until it is stopped. `attempt` deals with a failure. */
export function noteMachines(
  { fleet, machines }: { fleet: Fleet; machines: Machines },
  attempt: (save: () => void) => void,
): () => void {
  const removed = new Set<string>();
  let soon: NodeJS.Timeout | undefined;
  const save = (): void => {
    soon = undefined;
    attempt(() => {
      machines.save(fleet, removed);
      removed.clear();
    });
  };
  const saveSoon = (): void =>
    void (soon ??= setTimeout(save, Math.max(SOONEST_MS, fleet.nodes.size * MS_PER_NODE)));
  const onRemoved = ({ host }: FleetNode): void => {
    removed.add(host.name);
    saveSoon();
  };
  fleet.events.on('state', saveSoon).on('removed', onRemoved);
  const renewal = setInterval(saveSoon, RENEW_MS).unref();
  saveSoon();
  return () => {
    fleet.events.off('state', saveSoon).off('removed', onRemoved);
    clearInterval(renewal);
    clearTimeout(soon);
  };
}
