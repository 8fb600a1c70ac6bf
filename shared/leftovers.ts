import type { Leftover, LeftoverItem } from './contract/leftovers';
import { formatBytes } from './format';
import { placeOf } from './in-cluster';

export const LEFTOVER_KINDS = [
  { kind: 'shm', title: '/dev/shm', field: 'shmBytes' },
  { kind: 'tmp', title: '/tmp', field: 'tmpBytes' },
  { kind: 'segment', title: 'System V', field: 'segmentBytes' },
] as const;

/** A folder that the login may not read still has a block of its own. */
const FOLDER_BYTES = 4096;

export function formatSize(bytes: number | null, measured: boolean): string {
  if (bytes === null || (!measured && bytes <= FOLDER_BYTES)) return 'not known';
  return measured ? formatBytes(bytes) : `≥ ${formatBytes(bytes)}`;
}

export function formatTotal({ bytes, unmeasured }: Leftover): string {
  return formatSize(bytes, unmeasured.length === 0);
}

export function describeItem({ kind, name, bytes, measured, inUse }: LeftoverItem): string {
  return `${kind === 'segment' ? 'segment ' : ''}${name} (${formatSize(bytes, measured)}${inUse ? ', in use' : ''})`;
}

export function largestFirst<Row extends Pick<Leftover, 'bytes' | 'host' | 'uid' | 'cluster'>>(
  a: Row,
  b: Row,
): number {
  return b.bytes - a.bytes || placeOf(a).localeCompare(placeOf(b)) || a.uid - b.uid;
}
