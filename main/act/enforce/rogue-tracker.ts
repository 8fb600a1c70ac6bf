import type { ProcessView } from '../../../shared/process';
import type { FleetNode } from '../../fleet/fleet';
import type { Process } from '../../node/model/snapshot';

interface Tracked {
  pid: number;
  user: string;
  /** Its owner has an allocation here, so losing that is a turn. */
  predates: boolean;
  /** Monotonic: since when it has been rogue without a break. Null while it is `unknown`. */
  since: number | null;
}

export interface RogueChanges {
  appeared: ProcessView[];
  cleared: string[];
  /** The users who had no rogue on the node, and now have one. */
  turned: Set<string>;
}

/** Follows rogues across frames. A dropped link or a silent scheduler neither clears one nor makes it new. */
export class RogueTracker {
  private readonly byHost = new Map<string, Map<string, Tracked>>();

  update(node: FleetNode, now: number): RogueChanges | null {
    const { snapshot, rogues, host } = node;
    if (!snapshot || (rogues.length === 0 && !this.byHost.has(host.name))) return null;
    const tracked = this.byHost.get(host.name) ?? new Map<string, Tracked>();
    const changes: RogueChanges = { appeared: [], cleared: [], turned: new Set() };
    for (const [id, rogue] of tracked) {
      const process = snapshot.processes.get(rogue.pid);
      const verdict = process && node.idOf(process) === id ? node.judgements.get(process)?.verdict : null;
      if (verdict === 'unknown') rogue.since = null;
      else if (verdict !== 'rogue' && tracked.delete(id)) changes.cleared.push(id);
    }
    const unallocated = new Set(
      [...tracked.values()].flatMap(({ user, predates }) => (predates ? [] : [user])),
    );
    for (const process of rogues) {
      const known = tracked.get(node.idOf(process));
      const predates = node.judgements.get(process)?.reason === 'predates-allocation';
      if (known?.predates === predates) {
        known.since ??= now;
        continue;
      }
      const view = node.view(process);
      tracked.set(view.id, { pid: view.pid, user: view.user, predates, since: now });
      if (!known) changes.appeared.push(view);
      if (!predates && !unallocated.has(view.user)) changes.turned.add(view.user);
    }
    if (tracked.size === 0) this.forget(node);
    else this.byHost.set(host.name, tracked);
    return changes;
  }

  rogueSince(node: FleetNode, process: Process): number | null {
    return this.byHost.get(node.host.name)?.get(node.idOf(process))?.since ?? null;
  }

  forget(node: FleetNode): void {
    this.byHost.delete(node.host.name);
  }
}
