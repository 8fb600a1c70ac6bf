export interface FileSystem {
  point: string;
  freeBytes: number;
  /** As df has it: of the room that users may take. */
  usedPercent: number;
  /** Zero where inodes are made as needed. */
  inodePercent: number;
}

/** The `disks` look-up's lines. A file system that is mounted in several places is given once. */
export function parseFileSystems(lines: readonly string[]): FileSystem[] {
  const found = new Map<string, FileSystem>();
  for (const line of lines) {
    const [, id, counts, point] = /^(\w+) ((?:\d{1,20} ){6})(\/.*)$/.exec(line) ?? [];
    if (counts === undefined || point === undefined) continue;
    const [size = 0, blocks = 0, free = 0, available = 0, inodes = 0, freeInodes = 0] = counts
      .split(' ')
      .map(Number);
    const room = blocks - free + available;
    // Before Linux 5.13 each tmpfs has the id 0.
    const key = id === '0' ? point : `${id} ${blocks}`;
    if (room <= 0 || found.has(key)) continue;
    found.set(key, {
      point,
      freeBytes: available * size,
      usedPercent: (100 * (blocks - free)) / room,
      inodePercent: inodes > 0 ? (100 * (inodes - freeInodes)) / inodes : 0,
    });
  }
  return [...found.values()];
}
