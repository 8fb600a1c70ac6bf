import type { Process } from './snapshot';

/** Tells a process from all others of its boot. */
export function keyOf({ pid, startTicks }: { pid: number; startTicks: number }): string {
  return `${pid}:${startTicks}`;
}

/** The same for the processes of one owner in one session. */
export function sessionKeyOf({ uid, session }: Process): string {
  return `${uid}:${session}`;
}
