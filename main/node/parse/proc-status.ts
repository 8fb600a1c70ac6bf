import { parseNumber, scaled } from './numbers';

export interface ProcessDetails {
  pid: number;
  uid: number | null;
  swapBytes: number | null;
  /** Left as text, since most processes of a node share a few values. */
  gidsText: string;
  /** Null if the cgroup file could not be read. */
  cgroupText: string | null;
}

/** A `d` line: what the collector took from /proc/PID/status and /proc/PID/cgroup. */
export function parseDetails(line: string): ProcessDetails | null {
  const match = /^d (\d{1,10}) (\d{1,10}|-) (\d+|-) ([\d,]+|-)(?: (.*))?$/s.exec(line);
  if (!match) return null;
  const [, pid, uid, swap, gidsText = '', cgroupText = ''] = match;
  return {
    pid: Number(pid),
    uid: parseNumber(uid),
    swapBytes: scaled(parseNumber(swap), 1024),
    gidsText,
    cgroupText: cgroupText === '-' ? null : cgroupText,
  };
}

export function parseGids(text: string): number[] {
  return [...new Set(text.match(/\d{1,10}/g)?.map(Number))];
}
