import type { RogueGroup } from '../../shared/contract/rogues';
import { plural, printable } from '../../shared/format';

/** A rogue that stays away for this long is news again. */
const MEMORY_MS = 24 * 3_600_000;
const QUIET_MS = 60_000;
const LINES = 3;

interface News {
  title: string;
  body: string;
}

interface Sighting {
  cluster: { id: string; name: string };
  groups: readonly Pick<RogueGroup, 'key' | 'user' | 'command' | 'hosts'>[];
  /** The admin has the console in front of them, and needs no telling. */
  watched: boolean;
  now: number;
}

/** Linux notification servers read tags and entities in a body, and the other systems would show escapes. */
function withoutMarkup(text: string): string {
  return printable(text).replaceAll('<', '‹').replaceAll('>', '›').replaceAll('&', '＆');
}

/** Decides what is worth a notification: each user's command once, however often it restarts or spreads. */
export class RogueNews {
  private readonly lastSeen = new Map<string, number>();
  private lastTold = -Infinity;

  consider({ cluster, groups, watched, now }: Sighting): News | null {
    const keyOf = ({ key }: { key: string }): string => `${cluster.id} ${key}`;
    for (const [key, at] of this.lastSeen) if (now - at > MEMORY_MS) this.lastSeen.delete(key);
    const fresh = groups.filter((group) => !this.lastSeen.has(keyOf(group)));
    // What arrives just after a notification waits for the next one.
    if (!watched && now - this.lastTold < QUIET_MS) return null;
    for (const group of groups) this.lastSeen.set(keyOf(group), now);
    if (watched || fresh.length === 0) return null;

    this.lastTold = now;
    const lines = fresh
      .slice(0, LINES)
      .map(({ user, command, hosts }) => withoutMarkup(`${user}: ${command} on ${hosts}`));
    if (fresh.length > LINES) lines.push(`and ${fresh.length - LINES} more`);
    return {
      title: `${plural(fresh.length, 'new rogue')} on ${cluster.name}`,
      body: lines.join('\n'),
    };
  }
}
