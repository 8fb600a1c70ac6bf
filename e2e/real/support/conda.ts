import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cached } from './cache';

/** Installs packages such as `openssh=10` from conda-forge, once. Gives the folder that holds their `bin`. */
export async function condaEnvironment(name: string, packages: string[]): Promise<string> {
  const folder = await cached(name, packages.join(' '), async (empty) => {
    const create = ['create', '--quiet', '--yes', '--override-channels', '-c', 'conda-forge'];
    await promisify(execFile)('micromamba', [...create, '-p', join(empty, 'env'), ...packages]);
  });
  return join(folder, 'env');
}
