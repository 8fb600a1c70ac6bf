import { chmod, mkdir, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';

/** Who the audit log names; the client sends it. */
export const OPERATOR_HEADER = 'rackwarden-operator';
/** From a service in front: its caller's role, and the account whose own processes they may see and end. */
export const ROLE_HEADER = 'rackwarden-role';
export const OWNER_HEADER = 'rackwarden-owner';
/** The server sends it to callers that have the token. */
export const PROOF_HEADER = 'rackwarden-proof';

const secret = z.string().regex(/^[\w-]{1,200}$/);

/** How a running `serve` is found. To read this file is to have its powers. */
export const announcementSchema = z.object({
  schema: z.literal(1),
  cluster: z.string(),
  clusters: z.array(z.string()).optional(),
  port: z.int().min(1).max(65_535),
  token: secret,
  // Once a service has died, any user of its host can listen on its port, but cannot know this.
  proof: secret,
});
export type Announcement = z.infer<typeof announcementSchema>;

/** The host's name is in the path because hosts may share a home, and a token must never go to another's port. */
export function announcementFile(home: string, port: number): string {
  return join(home, 'serve', hostname(), `${port}.json`);
}

/** Gives the function that withdraws it. */
export async function announce(
  home: string,
  announcement: Announcement,
  readers: 'owner' | 'group',
): Promise<() => Promise<void>> {
  const file = announcementFile(home, announcement.port);
  await mkdir(dirname(file), { recursive: true });
  await writeFileAtomic(file, `${JSON.stringify(announcement)}\n`, { mode: 0o600 });
  if (readers === 'group') {
    for (const folder of [dirname(file), dirname(dirname(file))]) await chmod(folder, 0o750);
    await chmod(file, 0o640);
  }
  return () => rm(file, { force: true });
}
