import { execFile } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { generateKey } from '../../../lab/keys';
import { cached } from '../../support/cache';

/** Debian 12 on any host, so that each machine tests the same. `trixie` brings a newer systemd and Slurm. */
const release = process.env.RACKWARDEN_VM_RELEASE ?? 'bookworm';

const script = (name: string) => join(import.meta.dirname, name);
const textOf = (name: string) => readFileSync(script(name), 'utf8');

/** What the script mounts is gone when it ends, and it ends with this process. */
async function runApart(name: string, ...args: string[]): Promise<void> {
  const apart = ['--pdeathsig', 'KILL', 'unshare', '--mount', '--pid', '--mount-proc', '--kill-child'];
  await promisify(execFile)('setpriv', [...apart, 'bash', script(name), ...args], { maxBuffer: Infinity });
}

/** The folder with the guest's kernel, disk and keys. Packages are cached apart, since they take most of the time. */
export async function vmImage(): Promise<string> {
  const packages = await cached('vm-packages', release + textOf('install-packages.sh'), (folder) => {
    // It holds set-uid programs that get no updates.
    chmodSync(folder, 0o700);
    return runApart('install-packages.sh', join(folder, 'root'), release);
  });
  return cached('vm-image', packages + textOf('make-disk.sh') + textOf('set-up-guest.sh'), async (folder) => {
    chmodSync(folder, 0o700);
    await Promise.all(['host_key', 'id_ed25519'].map((name) => generateKey(join(folder, name))));
    await runApart('make-disk.sh', join(packages, 'root'), folder);
  });
}
