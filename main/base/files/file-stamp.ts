import { statSync } from 'node:fs';

/** Differs once a file has been edited, replaced or removed. A pipe has one stamp for ever. */
export function stampOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.isFIFO() ? 'pipe' : [stats?.ino, stats?.size, stats?.ctimeMs].join();
}
