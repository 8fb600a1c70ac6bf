import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const KEPT_MS = 60_000;
const PATIENCE_MS = 5000;

async function lookUp(user: string): Promise<string[]> {
  // `id` would take digits for a uid.
  if (/^\+?\d+$/.test(user)) return [];
  // It prints what it knows even where it fails, as for a gid with no name. -z, since a name may hold a space.
  const { stdout = '', killed = false } = (await promisify(execFile)('id', ['-Gnz', '--', user], {
    timeout: PATIENCE_MS,
  }).catch((error: unknown) => error)) as { stdout?: string; killed?: boolean };
  if (killed)
    throw new Error(`The directory did not give the groups of ${user} within ${PATIENCE_MS / 1000} s`);
  return stdout.split('\0').filter(Boolean);
}

/** A person's groups on the service's machine. A change takes up to a minute to count. */
export function systemGroups(): (user: string) => Promise<string[]> {
  const known = new Map<string, Promise<string[]>>();
  return (user) => {
    const kept = known.get(user);
    if (kept) return kept;
    const groups = lookUp(user);
    known.set(user, groups);
    const forget = (): boolean => known.delete(user);
    groups.then(() => setTimeout(forget, KEPT_MS).unref(), forget);
    return groups;
  };
}
