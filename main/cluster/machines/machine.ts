import { isIP } from 'node:net';
import type { Host } from '../../../shared/host';
import { listsNode, shortHostName } from '../../config/inventory/host-match';
import type { BootTimes } from '../../node/model/snapshot';

/** Wall-clock milliseconds between which one boot of a machine is known to have run. */
interface Boot {
  id: string;
  hostname: string;
  startedAt: number;
  seenAt: number;
}

/** What a console knows of the machine behind one of its hosts. */
export interface Machine {
  /** The inventory's name first. */
  names: string[];
  /** The address without its domain, and the port. With one ssh_config, it leads to one machine. */
  endpoint: string | null;
  /** Null if it has never answered. */
  boot: Boot | null;
}

/**
 * `same` is certain. `same-kernel` is as containers are. `same-name` is all that is left to go by after a restart,
 * or for a machine that has never answered.
 */
export type Likeness = 'same' | 'same-kernel' | 'same-name';

/** Frames take time to arrive, so two boots of one machine can seem to overlap by this much. */
const CLOCK_SLACK_MS = 1000;

const isLoopback = (name: string): boolean =>
  shortHostName(name) === 'localhost' || name === '::1' || (isIP(name) === 4 && name.startsWith('127.'));

export function bootOf({ facts, initStartSeconds, uptimeSeconds, sampledAt }: BootTimes): Boot | null {
  if (facts.bootId === 'unknown') return null;
  // A container is as old as its first process, and not as its kernel.
  const ageSeconds = uptimeSeconds - initStartSeconds;
  const [startedAt, seenAt] = [Math.round(sampledAt - ageSeconds * 1000), Math.round(sampledAt)];
  return { id: facts.bootId, hostname: facts.hostname, startedAt, seenAt };
}

export function machineOf({ name, address, port }: Host, boot: Boot | null): Machine {
  // One address with several ports is several machines.
  const others = [port === null || port === 22 ? address : '', boot?.hostname ?? ''];
  const names = [...new Set([name, ...others.filter((other) => other !== '' && !isLoopback(other))])];
  return { names, endpoint: `${shortHostName(address)} ${port ?? ''}`, boot };
}

export function machineNamed(name: string): Machine {
  return { names: [name], endpoint: null, boot: null };
}

/** Null for two machines that are known to differ. */
export function likenessOf(a: Machine, b: Machine): Likeness | null {
  if (a.boot && b.boot) {
    if (a.boot.id === b.boot.id) return a.boot.hostname === b.boot.hostname ? 'same' : 'same-kernel';
    const bothRanMs = Math.min(a.boot.seenAt, b.boot.seenAt) - Math.max(a.boot.startedAt, b.boot.startedAt);
    if (bothRanMs > CLOCK_SLACK_MS) return null;
  }
  return listsNode(new Set(a.names), b.names) ? 'same-name' : null;
}

/** Finds the entries that may be a given machine, without comparing it with each. */
export class MachineIndex<Entry extends { machine: Machine }> {
  private readonly byKey = new Map<string, Entry[]>();

  constructor(entries: Iterable<Entry>) {
    for (const entry of entries) {
      for (const key of keysOf(entry.machine))
        if (!this.byKey.get(key)?.push(entry)) this.byKey.set(key, [entry]);
    }
  }

  like(machine: Machine): (Entry & { likeness: Likeness })[] {
    if (this.byKey.size === 0) return [];
    const candidates = new Set(keysOf(machine).flatMap((key) => this.byKey.get(key) ?? []));
    return [...candidates].flatMap((entry) => {
      const likeness = likenessOf(entry.machine, machine);
      return likeness ? [{ ...entry, likeness }] : [];
    });
  }
}

function keysOf({ names, boot }: Machine): string[] {
  return [...names.map(shortHostName), ...(boot ? [`boot ${boot.id}`] : [])];
}
