import type { ProcessView } from '../../shared/process';
import type { FleetNode } from '../fleet/fleet';
import type { Process } from '../model/snapshot';

interface Tracked {
  pid: number;
  user: string;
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
      const verdict =
        process && node.idOf(process) === id ? node.judgements.get(process)?.verdict : undefined;
      if (verdict === 'rogue' || verdict === 'unknown') {
        rogue.since = verdict === 'rogue' ? (rogue.since ?? now) : null;
      } else {
        tracked.delete(id);
        changes.cleared.push(id);
      }
    }
    const fresh = rogues.filter((process) => !tracked.has(node.idOf(process)));
    const known = new Set(fresh.length === 0 ? [] : [...tracked.values()].map(({ user }) => user));
    for (const view of fresh.map((process) => node.view(process))) {
      tracked.set(view.id, { pid: view.pid, user: view.user, since: now });
      changes.appeared.push(view);
      if (!known.has(view.user)) changes.turned.add(view.user);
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
