import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import envPaths from 'env-paths';

export const cacheFolder = envPaths('rackwarden', { suffix: '' }).cache;

/** Waits for the lock. The kernel frees it when this process ends, however it ends. */
async function lock(file: string): Promise<() => void> {
  const holder = spawn('flock', [file, 'sh', '-c', 'echo; read -r _'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  await once(holder, 'spawn');
  await once(holder.stdout, 'readable');
  return () => holder.stdin.end();
}

/**
 * A folder that `fill` makes once for each `recipe`: whatever decides its content, such as versions or a script's text.
 * It is filled where it stays, since installers write their path into files.
 */
export async function cached(
  name: string,
  recipe: string,
  fill: (folder: string) => void | Promise<void>,
): Promise<string> {
  const folder = join(
    cacheFolder,
    `${name}-${createHash('sha256').update(recipe).digest('hex').slice(0, 12)}`,
  );
  mkdirSync(cacheFolder, { recursive: true });
  const unlock = await lock(`${folder}.lock`);
  try {
    const complete = join(folder, '.complete');
    if (existsSync(complete)) return folder;
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    await fill(folder);
    writeFileSync(complete, '');
    return folder;
  } finally {
    unlock();
  }
}
