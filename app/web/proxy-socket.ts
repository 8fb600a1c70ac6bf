import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chmod, lstat, rm } from 'node:fs/promises';
import type { Server } from 'node:http';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import type { ProxySettings } from '../../main/config/site/access-settings';
import { InputError, messageOf } from '../../shared/errors';

/** The kernel's limit. Node would cut a longer path short. */
const MAX_PATH_BYTES = 107;

/** A service that was killed leaves its socket behind. */
async function removeIfDead(path: string): Promise<void> {
  const found = await lstat(path).catch(() => null);
  if (!found) return;
  if (!found.isSocket()) throw new Error('it is there already, and is no socket');
  const probe = connect(path);
  const failure = await once(probe, 'connect').then(
    () => new Error('another service listens there'),
    (error: NodeJS.ErrnoException) => error,
  );
  probe.destroy();
  if (!('code' in failure) || failure.code !== 'ECONNREFUSED') throw failure;
  await rm(path);
}

async function shareWith(group: string, path: string): Promise<void> {
  await promisify(execFile)('chgrp', ['--', group, path]).catch((error: { stderr?: string }) => {
    throw new Error(`${error.stderr?.trim()}; the service's account must be in the group ${group}`);
  });
  await chmod(path, 0o660);
}

/**
 * Whoever can connect can be anyone. On a port, any user of the machine could; a socket opens to one group. Nor is
 * there a secret that a stranger could collect by listening while the service is down.
 */
export async function listenForProxy(server: Server, { socket, group }: ProxySettings): Promise<void> {
  try {
    if (Buffer.byteLength(socket) > MAX_PATH_BYTES)
      throw new Error(`a socket's path has at most ${MAX_PATH_BYTES} bytes`);
    // Node reports this as a lack of permission.
    if (!existsSync(dirname(socket))) throw new Error('its folder does not exist');
    await removeIfDead(socket);
    // The socket is made within `listen`, and must be closed to others from its first moment.
    const umask = process.umask(0o077);
    try {
      server.listen(socket);
    } finally {
      process.umask(umask);
    }
    await once(server, 'listening');
    if (group !== undefined) await shareWith(group, socket);
  } catch (error) {
    server.close();
    throw InputError.inFile(socket, null, `cannot listen for the proxy: ${messageOf(error)}`);
  }
}
