import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { announcementFile } from './announcement';
import type { Attachment } from './attach';
import { overHttp } from './over-http';

/** Every `serve` that is announced on this host in these data folders. Some may have been killed. */
export async function localServices(homes: readonly string[]): Promise<Attachment[]> {
  const found = await Promise.all(
    homes.map(async (home) => {
      const folder = dirname(announcementFile(home, 0));
      const names = await readdir(folder).catch(() => []);
      return names
        .filter((name) => /^\d{1,5}\.json$/.test(name))
        .map((name) => overHttp(`http://127.0.0.1:${Number.parseInt(name)}`, join(folder, name), home));
    }),
  );
  return found.flat();
}
