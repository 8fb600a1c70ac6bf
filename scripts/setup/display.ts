import { spawn, spawnSync } from 'node:child_process';
import { createInterface } from 'node:readline';
import { SetupError } from './setup-error';

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** Sets DISPLAY to a new virtual screen where there is no other. Gives the function that ends it. */
export async function ensureDisplay(): Promise<() => void> {
  if (hasDisplay()) return () => {};
  if (spawnSync('Xvfb', ['-help']).error) {
    throw new SetupError(
      'There is no display for the window. Install a virtual one: sudo apt-get install xvfb fonts-dejavu-core',
    );
  }
  const screen = ['-displayfd', '1', '-screen', '0', '1920x1200x24', '-nolisten', 'tcp', '-noreset'];
  // The parent-death signal ends it even if this process is killed.
  const server = spawn('setpriv', ['--pdeathsig', 'TERM', 'Xvfb', ...screen], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  for await (const displayNumber of createInterface(server.stdout)) {
    process.env.DISPLAY = `:${displayNumber}`;
    return () => server.kill();
  }
  throw new SetupError(`Xvfb did not start. To see why, run: Xvfb ${screen.join(' ')}`);
}
