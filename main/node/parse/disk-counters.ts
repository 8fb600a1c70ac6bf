export interface DiskCounters {
  uptime: number;
  /** By the file that gave it: the bytes read and written. A file that could not be read is absent. */
  bytes: Map<string, number>;
  /** By `memory.stat`: the bytes that wait to be written. */
  unwritten: Map<string, number>;
}

/** The `io` look-up's lines. Null if they were cut off. */
export function parseDiskCounters(lines: readonly string[]): DiskCounters | null {
  const [bytes, unwritten] = [new Map<string, number>(), new Map<string, number>()];
  let uptime: number | undefined;
  for (const line of lines) {
    const [, file, text = ''] = /^(uptime|\d+\/io|\S+\/(?:io|memory)\.stat):(.*)$/.exec(line) ?? [];
    if (file === undefined) continue;
    const device = /rbytes=(\d+) wbytes=(\d+)/.exec(text);
    const value = Number(/^\S+ (\d+)$/.exec(text)?.[1] ?? 0);
    const sums = file.endsWith('memory.stat') ? unwritten : bytes;
    if (file === 'uptime') uptime = Number.parseFloat(text);
    // A volume and the disk beneath it both list the same traffic, so only the busiest device counts.
    else if (device) bytes.set(file, Math.max(bytes.get(file) ?? 0, Number(device[1]) + Number(device[2])));
    else sums.set(file, (sums.get(file) ?? 0) + value);
  }
  return uptime ? { uptime, bytes, unwritten } : null;
}
